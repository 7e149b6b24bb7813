// Elements that are reached by name: an id on window, a form on document, and a field on its form.
import { fieldNamed } from "./forms";
import { descendants } from "./selectors";
import { tree } from "./watch";

/** Gives `holder` a property that `find` answers, and that an assignment hides. */
function offer<T extends object>(holder: object, name: string, find: (from: T) => unknown): void {
  Object.defineProperty(holder, name, {
    configurable: true,
    get(this: T) {
      return find(this);
    },
    set(value: unknown) {
      Object.defineProperty(this ?? globalThis, name, { value, configurable: true, enumerable: true, writable: true });
    },
  });
}

const byName = (name: string): Element | undefined => descendants(document, (element) => /^(form|img|iframe)$/.test(element.localName) && element.getAttribute("name") === name, 1)[0];

/** A form's own members that a field of the same name hides, as in form.title.value. Our DOM needs the others. */
const hidable = /^(name|title|action|method|target|role|lang|dir|hidden|length|slot|autocomplete|translate|part|prefix)$/;

function offerField(name: string): void {
  const forms = HTMLFormElement.prototype;
  if (!(name in forms)) return offer(forms, name, (form: Element) => fieldNamed(form, name) ?? undefined);
  if (!hidable.test(name) || hidden.has(name)) return;
  hidden.add(name);
  const before = Object.create(Object.getPrototypeOf(forms), Object.getOwnPropertyDescriptors(forms)) as object;
  Object.defineProperty(forms, name, {
    configurable: true,
    get(this: Element) {
      return fieldNamed(this, name) ?? Reflect.get(before, name, this);
    },
    set(value: unknown) {
      Reflect.set(before, name, value, this);
    },
  });
}

const hidden = new Set<string>();

/** It needs watchTree. */
export function nameElements(): void {
  // As in a browser, the names lie in a prototype, where `let` and `var` may declare them again.
  const names = Object.create(Object.getPrototypeOf(globalThis)) as object;
  Object.setPrototypeOf(globalThis, names);
  tree.named.push((element, attribute, name) => {
    if (name === "") return;
    const tag = element.localName;
    const isListed = attribute === "name" && (tag === "form" || tag === "img" || tag === "iframe");
    if ((attribute === "id" || isListed) && !(name in globalThis)) offer(names, name, () => document.getElementById(name) ?? byName(name));
    if (isListed && !(name in document)) offer(document, name, () => byName(name));
    if (/^(input|select|textarea|button|output|fieldset)$/.test(tag)) offerField(name);
  });
}
