// Keeps form fields in step with the component, without undoing what the user has typed since.

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLOptionElement;

interface State {
  value: string;
  on: boolean;
}

export class Fields {
  private readonly wanted = new Map<Field, State>();
  private readonly stale = new Set<Field>();
  /** For each field, the last event that carried its state. */
  private readonly edited = new WeakMap<Element, number>();
  /** The field in which an input method is composing text. */
  composing: EventTarget | null = null;

  /** Takes a field's state out of its attributes, to be shown by `sync`. */
  want(element: Element, attrs: Map<string, string>): void {
    const option = element instanceof HTMLOptionElement;
    if (!option && !(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return;
    this.wanted.set(element, { value: attrs.get("value") ?? "", on: attrs.delete(option ? "selected" : "checked") });
    if (!option) attrs.delete("value");
    this.stale.add(element);
  }

  /** The component's text for a field, if it shows another. */
  valueInstead(field: HTMLTextAreaElement): string | undefined {
    const value = this.wanted.get(field)?.value;
    return value === field.value ? undefined : value;
  }

  forget(element: Element): void {
    this.wanted.delete(element as Field);
    this.stale.delete(element as Field);
  }

  /** Notes that the user changed a field. If the component refuses the change, `sync` takes it back. */
  edit(element: Element, seq: number): void {
    for (const field of this.changedWith(element)) {
      this.edited.set(field, seq);
      this.stale.add(field);
    }
  }

  private changedWith(element: Element): Field[] {
    if (element instanceof HTMLSelectElement) return [...element.options];
    if (!isRadio(element)) return [element as Field];
    return [...this.wanted.keys()].filter((field) => isRadio(field) && field.name === element.name);
  }

  /** Shows the component's state in each field whose edits it has all seen. */
  sync(ack: number): void {
    for (const field of this.stale) {
      if ((this.edited.get(field) ?? 0) > ack || field === this.composing) continue;
      this.stale.delete(field);
      const state = this.wanted.get(field);
      if (!state) continue;
      if (field instanceof HTMLOptionElement) {
        field.selected = state.on;
        continue;
      }
      if (field instanceof HTMLInputElement) field.checked = state.on;
      if (field.value !== state.value) setValue(field, state.value);
    }
  }
}

/** A field that grows with its text scrolls to the caret while it waits for the component. In a browser it would not have had to. */
export function unscroll(element: Element): void {
  if (element instanceof HTMLTextAreaElement && element.isConnected && element.scrollHeight <= element.offsetHeight) element.scrollTop = 0;
}

function isRadio(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === "radio";
}

function setValue(field: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  // "1.0" on its way to "1.05" is not to be rewritten as "1".
  if (field.type === "number" && value !== "" && field.value !== "" && Number(field.value) === Number(value)) return;
  const caret = field.matches(":focus") ? field.selectionEnd : null;
  const after = field.value.length - (caret ?? 0);
  field.value = value;
  // What follows the caret is what a reformatting or a refusal leaves alone.
  if (caret !== null) field.setSelectionRange(Math.max(0, value.length - after), Math.max(0, value.length - after));
  unscroll(field);
}
