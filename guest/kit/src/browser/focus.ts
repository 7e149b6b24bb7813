// Focus, dialogs, and what a click does once its listeners have run.
import { clock } from "./clock";
import { define } from "./define";
import { attributeHandlers } from "./events";

let focused: Element | null = null;

const focusable = new Set(["a", "button", "input", "select", "textarea", "summary"]);

function moveFocus(to: Element | null): void {
  const from = focused?.isConnected ? focused : null;
  if (from === to) return;
  focused = null;
  from?.dispatchEvent(new FocusEvent("blur", { relatedTarget: to }));
  from?.dispatchEvent(new FocusEvent("focusout", { relatedTarget: to, bubbles: true }));
  // A blur listener may have put the focus somewhere itself.
  if (focused) return;
  focused = to;
  to?.dispatchEvent(new FocusEvent("focus", { relatedTarget: from }));
  to?.dispatchEvent(new FocusEvent("focusin", { relatedTarget: from, bubbles: true }));
}

const actors = new Set(["button", "input", "select", "textarea", "label", "summary", "a"]);

/** As `closest`, which compiles its selector on every call. */
function nearest(element: Element | null, matches: (element: Element) => boolean): Element | null {
  while (element && !matches(element)) element = element.parentElement;
  return element;
}

/** Clicks as a browser does: a checkbox flips, a label passes the click on, and a submit button submits. */
export function click(element: Element, init: MouseEventInit = {}): void {
  if (nearest(element, (at) => /^(button|input)$/.test(at.localName) && at.hasAttribute("disabled"))) return;
  const box = element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type) ? element : undefined;
  const was = box?.checked ?? false;
  if (box) setNatively(box, "checked", box.type === "radio" || !was);
  const changed = box !== undefined && box.checked !== was;
  if (!element.dispatchEvent(new PointerEvent("click", { bubbles: true, cancelable: true, detail: 1, ...init }))) {
    if (box) setNatively(box, "checked", was);
    return;
  }
  if (changed) {
    box.dispatchEvent(new Event("input", { bubbles: true }));
    box.dispatchEvent(new Event("change", { bubbles: true }));
  }
  const actor = nearest(element, (at) => actors.has(at.localName)) as HTMLButtonElement | HTMLLabelElement | null;
  if (actor instanceof HTMLLabelElement) actor.control?.click();
  else if (actor?.localName === "summary") toggle(actor.parentElement);
  else if (actor?.localName === "a") follow(actor);
  else if (actor?.type === "submit" && actor.isConnected) actor.form?.requestSubmit(actor);
  else if (actor?.type === "reset") actor.form?.reset();
}

function toggle(details: Element | null): void {
  if (!(details instanceof HTMLDetailsElement)) return;
  details.open = !details.open;
  clock.post(() => details.dispatchEvent(new Event("toggle")));
}

/** Only a link within the page leads anywhere. */
export function follow(link: Element): void {
  const href = link.getAttribute("href") ?? "";
  if (href.startsWith("javascript:")) return clock.post(() => attributeHandlers.follow(link, href.slice("javascript:".length)));
  const oldURL = location.href;
  if (href.startsWith("#")) location.href = href;
  const newURL = location.href;
  if (newURL !== oldURL) clock.post(() => dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL })));
}

/** Changes a field as its user would: past the setter that React puts on the element to tell its own writes apart. */
export function setNatively(field: Element, property: "value" | "checked", value: string | boolean): void {
  Reflect.set(Object.getPrototypeOf(field), property, value, field);
}

for (const name of ["blur", "click"]) Reflect.deleteProperty(HTMLElement.prototype, name);

/** An element's click() does nothing while it runs. A drop zone that clicks the field inside it relies on that. */
const clicking = new Set<object>();

define(Element.prototype, {
  get tabIndex(): number {
    const index = parseInt(this.getAttribute("tabindex") ?? "");
    return Number.isNaN(index) ? (focusable.has(this.localName) ? 0 : -1) : index;
  },
  set tabIndex(index: number) {
    this.setAttribute("tabindex", String(index));
  },
  focus(): void {
    const takesFocus = focusable.has(this.localName) || this.hasAttribute("tabindex") || this.hasAttribute("contenteditable");
    if (takesFocus && this.isConnected && !this.hasAttribute("disabled")) moveFocus(this);
  },
  blur(): void {
    if (focused === this) moveFocus(null);
  },
  click(): void {
    if (clicking.has(this)) return;
    clicking.add(this);
    try {
      click(this, { detail: 0 });
    } finally {
      clicking.delete(this);
    }
  },
});

let modals: HTMLDialogElement[] = [];

/** The modal dialog in front, outside which nothing can be used. */
export function topModal(): HTMLDialogElement | undefined {
  return (modals = modals.filter((dialog) => dialog.open && dialog.isConnected)).at(-1);
}

define(HTMLDialogElement.prototype, {
  show(): void {
    this.open = true;
  },
  showModal(): void {
    this.open = true;
    modals.push(this);
  },
  returnValue: "",
  close(value?: string): void {
    if (!this.open) return;
    this.returnValue = value ?? this.returnValue;
    this.open = false;
    this.dispatchEvent(new Event("close"));
  },
});

define(document, {
  get activeElement(): Element {
    return focused?.isConnected ? focused : document.body;
  },
  hasFocus: () => true,
});
