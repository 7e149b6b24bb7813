// What a thorough script does to a page in a real browser: it fills in every field and presses Enter, and clicks everything once,
// the newest first and what closes things last. After each step it reads the page's text. It shares no code with the check.

const maxSteps = 80;
const samples: Record<string, string> = { email: "test@example.com", url: "https://example.com", number: "2", date: "2025-01-20", color: "#336699" };
const controls = "input,textarea,select,button,summary,[role=button],[role=tab],[role=option],[role^=menuitem],[onclick]";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
const isField = (element: Element): element is Field => element.matches("textarea,select,input:not([type=checkbox],[type=radio],[type=submit],[type=button],[type=file])");

/** Whether the pointer would meet an element, once it is scrolled to. */
function canReach(element: HTMLElement): boolean {
  if (element.matches(":disabled") || !element.checkVisibility({ visibilityProperty: true })) return false;
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

function fill(field: Field): void {
  const value =
    field instanceof HTMLSelectElement ? field.options[field.options.length - 1]?.value
    : field.type === "range" ? (field as HTMLInputElement).max || "100"
    : (samples[field.type] ?? (field.inputMode === "numeric" ? "12" : "test"));
  field.focus();
  // React ignores what is written through its own setter.
  Reflect.set(Object.getPrototypeOf(field), "value", value, field);
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

function click(element: HTMLElement): void {
  const init = { bubbles: true, cancelable: true, pointerId: 1, pointerType: "mouse" };
  for (const type of ["pointerover", "mouseover", "pointermove", "pointerdown", "mousedown", "pointerup", "mouseup"]) {
    element.dispatchEvent(new PointerEvent(type, init));
  }
  element.dispatchEvent(new PointerEvent("click", init));
}

/** The kind of finding that the page as it stands would be. */
export function looksWrong(): string | undefined {
  const text = document.body.innerText;
  if (/undefined|NaN|\[object |Invalid Date/.test(text)) return "junk-text";
  if (!text.trim() && !document.querySelector("svg,canvas,img,input,button")) return "blank-page";
}

/** The step at which each control was first seen, and its text when it was used. With another text, it is a new control. */
const born = new WeakMap<Element, number>();
const used = new WeakMap<Element, string>();
const faceOf = (element: Element) => (isField(element) ? "" : (element.textContent ?? ""));
const leaves = (element: Element) => /^(back|cancel|close|remove|delete)/i.test(faceOf(element).trim() || (element.ariaLabel ?? ""));
let step = 0;

/** Uses the page. `after` follows each step, and says whether to go on. */
export async function useEverything(after: () => Promise<boolean>): Promise<void> {
  while (step < maxSteps) {
    const all = [...document.body.querySelectorAll<HTMLElement>("*")].filter((element) => element.matches(controls) || (element.onclick && element.id !== "root"));
    for (const element of all) born.set(element, born.get(element) ?? step);
    const rank = (element: Element) => (isField(element) ? -2 : leaves(element) ? 1 : 0) * maxSteps - (born.get(element) ?? 0);
    const element = all.filter((it) => used.get(it) !== faceOf(it)).sort((a, b) => rank(a) - rank(b)).find(canReach);
    if (!element) return;
    step++;
    used.set(element, faceOf(element));
    if (isField(element)) fill(element);
    else click(element);
    if (!(await after())) return;
    if (isField(element) && element.localName === "input") {
      element.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
      if (!(await after())) return;
    }
  }
}
