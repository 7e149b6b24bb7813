// The state of form fields, which a browser keeps apart from their attributes.
import { define, noop } from "./define";

const typed = Symbol("value");
const ticked = Symbol("checked");
type Stateful<T> = T & { [typed]?: string; [ticked]?: boolean };
type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** Gives classes properties that mirror the attributes of the same names. */
function reflect(classes: { prototype: Element }[], kind: "text" | "flag", names: string): void {
  for (const name of names.split(" ")) {
    const attribute = { defaultValue: "value", defaultChecked: "checked", defaultSelected: "selected", htmlFor: "for" }[name] ?? name;
    for (const { prototype } of classes) {
      define(prototype, {
        get [name]() {
          return kind === "flag" ? this.getAttribute(attribute) !== null : (this.getAttribute(attribute) ?? "");
        },
        set [name](value: unknown) {
          if (kind === "flag" && !value) this.removeAttribute(attribute);
          else this.setAttribute(attribute, kind === "flag" ? "" : `${value}`);
        },
      });
    }
  }
}

const fields = [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement];
const controls = [...fields, HTMLButtonElement, HTMLFieldSetElement];
reflect(controls, "text", "name");
reflect([...controls, HTMLOptionElement], "flag", "disabled");
reflect(fields, "flag", "required readOnly multiple");
reflect(fields, "text", "placeholder autocomplete");
reflect([HTMLInputElement], "text", "defaultValue min max step pattern accept");
reflect([HTMLInputElement], "flag", "defaultChecked");
reflect([HTMLOptionElement], "flag", "defaultSelected");
reflect([HTMLButtonElement], "text", "value");
reflect([HTMLLabelElement], "text", "htmlFor");
reflect([HTMLFormElement], "text", "name action method target");
reflect([HTMLFormElement], "flag", "noValidate");
reflect([HTMLDetailsElement, HTMLDialogElement], "flag", "open");
reflect([HTMLElement], "flag", "inert autofocus");
reflect([HTMLElement], "text", "contentEditable role");

function valid(field: Field): boolean {
  if (field.disabled || field.localName === "button") return true;
  const input = field as HTMLInputElement;
  if (field.type === "checkbox") return !field.required || input.checked;
  if (field.value === "") return !field.required;
  if (field.type === "email") return /^\S+@\S+$/.test(field.value);
  if (field.type === "number") return !(input.valueAsNumber < parseFloat(input.min) || input.valueAsNumber > parseFloat(input.max));
  const pattern = field.getAttribute("pattern");
  return field.value.length >= Number(field.getAttribute("minlength")) && (!pattern || new RegExp(`^(?:${pattern})$`).test(field.value));
}

for (const { prototype } of controls) {
  define(prototype as Field, {
    get form() {
      const id = this.getAttribute("form");
      return id ? document.getElementById(id) : this.closest("form");
    },
    get labels() {
      return [...document.querySelectorAll("label")].filter((label) => label.control === this);
    },
    get validity() {
      return { valid: valid(this), valueMissing: this.required && this.value === "" };
    },
    checkValidity(): boolean {
      return valid(this);
    },
    reportValidity(): boolean {
      return valid(this);
    },
    setCustomValidity: noop,
    validationMessage: "",
    willValidate: true,
  });
}

for (const [{ prototype }, fallback] of [[HTMLInputElement, "text"], [HTMLButtonElement, "submit"], [HTMLTextAreaElement, "textarea"]] as const) {
  define(prototype, {
    get type(): string {
      return this.getAttribute("type")?.toLowerCase() ?? fallback;
    },
    set type(type: string) {
      this.setAttribute("type", type);
    },
  });
}

for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
  define(prototype as Stateful<HTMLInputElement>, {
    get value(): string {
      return this[typed] ?? (this.defaultValue || (/^(checkbox|radio)$/.test(this.type) ? "on" : ""));
    },
    set value(value: unknown) {
      this[typed] = `${value ?? ""}`;
    },
    selectionStart: 0,
    selectionEnd: 0,
    setSelectionRange(start: number, end: number): void {
      Object.assign(this, { selectionStart: start, selectionEnd: end });
    },
    select: noop,
  });
}

define(HTMLTextAreaElement.prototype, {
  get defaultValue(): string {
    return this.textContent ?? "";
  },
  set defaultValue(text: string) {
    this.textContent = text;
  },
});

define(HTMLInputElement.prototype as Stateful<HTMLInputElement>, {
  get checked(): boolean {
    return this[ticked] ?? this.defaultChecked;
  },
  set checked(checked: boolean) {
    if (checked && this.type === "radio" && this.name) {
      for (const other of (this.form ?? document).querySelectorAll<Stateful<HTMLInputElement>>("input[type=radio]")) {
        if (other.name === this.name) other[ticked] = false;
      }
    }
    this[ticked] = !!checked;
  },
  get valueAsNumber(): number {
    return this.type === "date" ? Date.parse(this.value) : parseFloat(this.value);
  },
  get valueAsDate(): Date | null {
    return this.value ? new Date(this.value) : null;
  },
  get files(): unknown[] | null {
    return this.type === "file" ? [] : null;
  },
  indeterminate: false,
  // The selector engine answers :checked by asking this.
  hasAttribute(name: string): boolean {
    return name === "checked" ? this.checked : this.getAttribute(name) !== null;
  },
});

const optionsOf = (select: Element) => select.getElementsByTagName("option") as unknown as Stateful<HTMLOptionElement>[];

define(HTMLOptionElement.prototype as Stateful<HTMLOptionElement>, {
  get value(): string {
    return this.getAttribute("value") ?? this.text;
  },
  set value(value: string) {
    this.setAttribute("value", value);
  },
  get text(): string {
    return this.textContent?.trim() ?? "";
  },
  set text(text: string) {
    this.textContent = text;
  },
  get selected(): boolean {
    return this[ticked] ?? this.defaultSelected;
  },
  set selected(selected: boolean) {
    let select = this.parentElement;
    if (select?.localName === "optgroup") select = select.parentElement;
    if (selected && select && !select.hasAttribute("multiple")) for (const option of optionsOf(select)) option[ticked] = false;
    this[ticked] = !!selected;
  },
});

define(globalThis, {
  Option: function Option(text = "", value?: string, defaultSelected = false, selected = false) {
    const option = Object.assign(document.createElement("option"), { text, defaultSelected });
    return Object.assign(option, value === undefined ? {} : { value }, selected ? { selected } : {});
  },
});

define(HTMLSelectElement.prototype, {
  add(option: Element, before?: Element | number | null): void {
    const next = typeof before === "number" ? optionsOf(this)[before] : before;
    (next?.parentNode ?? this).insertBefore(option, next ?? null);
  },
  get type(): string {
    return this.multiple ? "select-multiple" : "select-one";
  },
  get options(): HTMLOptionElement[] {
    return optionsOf(this);
  },
  get selectedOptions(): HTMLOptionElement[] {
    const options = optionsOf(this);
    const selected = options.filter((option) => option.selected);
    return selected.length > 0 || this.multiple ? selected : options.slice(0, 1);
  },
  get selectedIndex(): number {
    return optionsOf(this).indexOf(this.selectedOptions[0]);
  },
  set selectedIndex(index: number) {
    optionsOf(this).forEach((option, i) => (option[ticked] = i === index));
  },
  get value(): string {
    return this.selectedOptions[0]?.value ?? "";
  },
  set value(value: unknown) {
    this.selectedIndex = optionsOf(this).findIndex((option) => option.value === `${value}`);
  },
});

define(HTMLLabelElement.prototype, {
  get control(): Element | null {
    return this.htmlFor ? document.getElementById(this.htmlFor) : this.querySelector("input,select,textarea,button");
  },
});

/** The fields of a form, by position, and by name or id. */
export function fieldsOf(form: Element): Stateful<Field>[] {
  const list = [...form.querySelectorAll<Field>("input,select,textarea,button")];
  const namedItem = (name: string) => {
    const found = list.filter((field) => field.name === name || field.id === name);
    return found.find((field) => (field as HTMLInputElement).checked) ?? found[0] ?? null;
  };
  for (const name of list.flatMap((field) => [field.name, field.id])) {
    if (name && !(name in list)) define(list, { [name]: namedItem(name) });
  }
  define(list, { namedItem });
  return list;
}

define(HTMLFormElement.prototype, {
  get elements() {
    return fieldsOf(this);
  },
  checkValidity(): boolean {
    return fieldsOf(this).every(valid);
  },
  reportValidity(): boolean {
    return this.checkValidity();
  },
  requestSubmit(submitter: HTMLElement | null = null): void {
    if (!this.noValidate && !this.checkValidity()) return;
    // Handlers read fields straight off the form, as in event.target.email.value.
    const list = fieldsOf(this);
    for (const key of Object.getOwnPropertyNames(list)) {
      const field: unknown = Reflect.get(list, key);
      if (field instanceof Element && !(key in Element.prototype)) define(this, { [key]: field });
    }
    this.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter }));
  },
  submit: noop,
  reset(): void {
    if (!this.dispatchEvent(new Event("reset", { bubbles: true, cancelable: true }))) return;
    for (const field of this.querySelectorAll<Stateful<Element>>("input,textarea,option")) field[typed] = field[ticked] = undefined;
  },
});
