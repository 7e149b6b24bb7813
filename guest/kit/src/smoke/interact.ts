// Uses the page as a hurried person would: fills in each field and presses each button, new ones included.
import { click, setNatively } from "../browser/focus";
import { propsOf } from "../fiber";
import { lineOfProps } from "../jsx";
import { check, warn } from "./finding";
import { settle, type Steps } from "./settle";

const maxSteps = 60;
/** Of the controls that one tag makes, such as a button in each row, this many are tried. */
const maxAlike = 12;
const pauseMs = 2000;

const roles = /^(button|tab|switch|checkbox|radio|option|combobox|menuitem\w*)$/;
const samples: Record<string, string> = {
  email: "test@example.com", url: "https://example.com", tel: "5550100", password: "Test-password-1", color: "#336699",
  date: "2025-01-20", time: "13:30", "datetime-local": "2025-01-20T13:30", month: "2025-02", week: "2025-W04",
};

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

function isField(element: Element): element is Field {
  if (element instanceof HTMLInputElement) return !/^(button|submit|reset|image|checkbox|radio)$/.test(element.type);
  return element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;
}

function isControl(element: Element): boolean {
  if (isField(element)) return !/^(hidden|file)$/.test(element.type) && !element.hasAttribute("readonly");
  if (/^(button|input)$/.test(element.localName) || roles.test(element.getAttribute("role") ?? "")) return true;
  const props = propsOf(element);
  // Libraries put click handlers on their wrappers. Links are worth a click only if a router handles it.
  return typeof props.onClick === "function" && (lineOfProps.has(props) || element.localName === "a");
}

function outOfReach(element: Element): boolean {
  return (
    ["disabled", "hidden", "inert", "data-disabled"].some((name) => element.hasAttribute(name)) ||
    (element instanceof HTMLDialogElement && !element.open) ||
    element.getAttribute("aria-hidden") === "true" ||
    element.getAttribute("aria-disabled") === "true" ||
    /(^| )(pointer-events-none|invisible)( |$)/.test(element.className) ||
    (/(^| )hidden( |$)/.test(element.className) && !/\b(sm|md|lg):(block|flex|grid|inline)/.test(element.className)) ||
    /display: none|visibility: hidden/.test(element.getAttribute("style") ?? "")
  );
}

function* controls(parent: Element): Generator<Element> {
  for (let element = parent.firstElementChild; element; element = element.nextElementSibling) {
    if (outOfReach(element)) continue;
    if (isControl(element)) yield element;
    if (element.localName !== "svg") yield* controls(element);
  }
}

function label(element: Element): string {
  const attribute = ["aria-label", "placeholder", "title", "name", "id"].map((name) => element.getAttribute(name)).find(Boolean);
  const text = (isField(element) ? attribute : element.textContent?.trim() || attribute)?.replace(/\s+/g, " ").slice(0, 40);
  return `<${element.localName}>${text ? ` "${text}"` : ""}`;
}

function sampleFor(field: Field): string {
  if (field instanceof HTMLSelectElement) {
    return [...field.options].find((option) => !option.disabled && option.value !== field.value)?.value ?? field.value;
  }
  if (field.type !== "number" && field.type !== "range") return samples[field.type] ?? "test";
  const { min, max, step } = field as HTMLInputElement;
  const low = min === "" ? Math.min(1, Number(max || 1)) : Number(min);
  const next = Math.min(low + (Number(step) || 1), Number(max || Infinity));
  return String(String(next) === field.value ? low : next);
}

const bubbling = { bubbles: true, cancelable: true };

function* fill(field: Field, value: string): Steps {
  field.focus();
  yield;
  const key = { ...bubbling, key: value.at(-1) ?? "" };
  field.dispatchEvent(new KeyboardEvent("keydown", key));
  setNatively(field, "value", value);
  field.dispatchEvent(new InputEvent("input", { bubbles: true, data: value, inputType: "insertText" }));
  yield;
  field.dispatchEvent(new Event("change", { bubbles: true }));
  field.dispatchEvent(new KeyboardEvent("keyup", key));
}

function* press(element: Element): Steps {
  const { width, height } = element.getBoundingClientRect();
  const at = { ...bubbling, clientX: width / 2, clientY: height / 2 };
  const mouseToo = element.dispatchEvent(new PointerEvent("pointerdown", { ...at, buttons: 1 }));
  if (mouseToo && element.dispatchEvent(new MouseEvent("mousedown", { ...at, buttons: 1 }))) (element as HTMLElement).focus();
  yield* settle(0);
  element.dispatchEvent(new PointerEvent("pointerup", at));
  if (mouseToo) element.dispatchEvent(new MouseEvent("mouseup", at));
  yield;
  if (element.isConnected) click(element, at);
}

export function* interact(): Steps {
  check.phase = "interact";
  const used = new WeakSet<Element>();
  const counts = new Map<string, number>();
  const kindOf = (element: Element) => `${lineOfProps.get(propsOf(element)) ?? label(element)} ${element.localName}`;
  // A control that is mounted anew on each render is known by its place in the source and its label.
  const identity = (element: Element) => `${kindOf(element)} ${label(element)}`;
  const fresh = (element: Element) =>
    !used.has(element) && (counts.get(kindOf(element)) ?? 0) < maxAlike && (counts.get(identity(element)) ?? 0) < 3;

  let escaped = false;
  for (let step = 1; ; step++) {
    const untried = [...controls(document.body)].filter(fresh);
    // Fields go first, so that a form is complete by the time its button is pressed.
    const element = untried.find(isField) ?? untried[0];
    if (!element && (escaped || !document.querySelector("[role=dialog],[role=alertdialog],[role=menu],[role=listbox]"))) return;
    if (step > maxSteps) return warn(`The interaction stopped after ${maxSteps} steps, with controls still untried.`);
    escaped = !element;
    if (!element) {
      check.step = `Step ${step}, pressing Escape: `;
      document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { ...bubbling, key: "Escape", code: "Escape" }));
    } else {
      used.add(element);
      for (const key of [kindOf(element), identity(element)]) counts.set(key, (counts.get(key) ?? 0) + 1);
      const value = isField(element) ? sampleFor(element) : "";
      const verb = element instanceof HTMLSelectElement ? `choosing "${value}" in` : isField(element) ? `typing "${value}" into` : "clicking";
      check.step = `Step ${step}, ${verb} ${label(element)}: `;
      yield* isField(element) ? fill(element, value) : press(element);
    }
    yield* settle(pauseMs);
  }
}
