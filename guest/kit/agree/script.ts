// What a thorough script does to a page in a real browser: it fills in every field and clicks everything, once each,
// new controls included. After each step it reads the page's text. It shares no code with the check's own interaction.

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

/** The text that each control had when it was used. With another, it is a new control. */
const used = new WeakMap<Element, string>();

/** Uses the page. `after` follows each step, and says whether to go on. */
export async function useEverything(after: () => Promise<boolean>): Promise<void> {
  const faceOf = (element: Element) => (isField(element) ? "" : (element.textContent ?? ""));
  for (let step = 0; step < maxSteps; step++) {
    const all = [...document.body.querySelectorAll<HTMLElement>("*")].filter((element) => element.matches(controls) || (element.onclick && element.id !== "root"));
    const untried = all.filter((element) => used.get(element) !== faceOf(element));
    const element = untried.filter(isField).find(canReach) ?? untried.find(canReach);
    if (!element) return;
    used.set(element, faceOf(element));
    if (isField(element)) fill(element);
    else click(element);
    if (!(await after())) return;
  }
}
