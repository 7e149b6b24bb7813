// The events that a mouse and a keyboard cause, in a browser's order.
import { click, setNatively, topModal } from "../browser/focus";
import { submitImplicitly } from "../browser/forms";
import type { Field } from "./samples";
import { settle, type Steps } from "./settle";

const bubbling = { bubbles: true, cancelable: true, composed: true };

function lineage(element: Element | null): Element[] {
  const chain: Element[] = [];
  for (; element; element = element.parentElement) chain.push(element);
  return chain;
}

/** Gives a way to find what is in an element's place, since a render may replace it under the pointer. */
function placeOf(element: Element): () => Element | undefined {
  const chain = lineage(element);
  const indexes = chain.map((at) => {
    let index = 0;
    for (let before = at.previousElementSibling; before; before = before.previousElementSibling) index++;
    return index;
  });
  return () => {
    let depth = chain.findIndex((at) => at.isConnected);
    let found: Element | undefined = chain[depth];
    while (depth-- > 0) found = found?.children[indexes[depth]];
    return found === element || (found?.localName === element.localName && found.textContent === element.textContent) ? found : undefined;
  };
}

/** Sizes here are guesses, so only a point near the corner is surely inside. A chart's corner holds its axes. */
function pointIn(element: Element): MouseEventInit {
  const { width, height } = element.getBoundingClientRect();
  const most = element.className.startsWith("recharts") ? Infinity : 24;
  const [x, y] = [width, height].map((size) => Math.floor(Math.min(size / 2, most)));
  return { ...bubbling, clientX: x, clientY: y, ...{ x, y, pageX: x, pageY: y, offsetX: x, offsetY: y } };
}

function both(element: Element, type: string, init: MouseEventInit): void {
  element.dispatchEvent(new PointerEvent("pointer" + type, init));
  element.dispatchEvent(new MouseEvent("mouse" + type, init));
}

let hovered: Element | null = null;

function* moveTo(element: Element): Steps {
  const from = hovered?.isConnected ? hovered : null;
  if (from === element) return;
  hovered = element;
  const at = pointIn(element);
  const [left, entered] = [lineage(from), lineage(element)];
  if (from) both(from, "out", { ...at, relatedTarget: element });
  for (const outer of left) if (!entered.includes(outer)) both(outer, "leave", { ...at, bubbles: false, relatedTarget: element });
  both(element, "over", { ...at, relatedTarget: from });
  for (const outer of entered.toReversed()) if (!left.includes(outer)) both(outer, "enter", { ...at, bubbles: false, relatedTarget: from });
  yield* settle(0);
  if (element.isConnected) both(element, "move", at);
  yield* settle(0);
}

/** Moves the pointer onto an element, stays a moment, and moves off. */
export function* hover(element: Element, stay: Steps): Steps {
  if (hovered === element) yield* moveTo(document.documentElement);
  yield* moveTo(element);
  yield* stay;
  yield* moveTo(document.documentElement);
}

/** Presses and releases a button of the mouse over an element, `times` in quick succession. */
export function* press(element: Element, button: 0 | 2 = 0, times = 1): Steps {
  const find = placeOf(element);
  const point = { ...pointIn(element), button };
  yield* moveTo(element);
  for (let detail = 1; detail <= times; detail++) {
    const at = { ...point, detail };
    let target = find();
    if (!target || target.hasAttribute("disabled")) return;
    const down = { ...at, buttons: button || 1 };
    const mouseToo = target.dispatchEvent(new PointerEvent("pointerdown", down));
    if (mouseToo && target.dispatchEvent(new MouseEvent("mousedown", down))) {
      const taker = lineage(target).find((outer) => (outer as HTMLElement).tabIndex >= 0 || outer.hasAttribute("tabindex"));
      if (taker) (taker as HTMLElement).focus();
      else (document.activeElement as HTMLElement).blur();
    }
    yield* settle(0);
    if (button === 2) find()?.dispatchEvent(new PointerEvent("contextmenu", down));
    target = find();
    (target ?? document.body).dispatchEvent(new PointerEvent("pointerup", at));
    if (mouseToo) (target ?? document.body).dispatchEvent(new MouseEvent("mouseup", at));
    yield;
    if (button === 0 && (target = find())) click(target, at);
    yield* settle(0);
    if (detail === 2) find()?.dispatchEvent(new MouseEvent("dblclick", at));
  }
}

const keyCodes: Record<string, number> = { Backspace: 8, Enter: 13, Escape: 27, " ": 32, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

function keyEvent(type: string, key: string): KeyboardEvent {
  const code = key === " " ? "Space" : /^[a-z]$/i.test(key) ? "Key" + key.toUpperCase() : /^\d$/.test(key) ? "Digit" + key : key;
  const keyCode = keyCodes[key] ?? (type === "keypress" ? key : key.toUpperCase()).charCodeAt(0);
  return new KeyboardEvent(type, { ...bubbling, key, code, keyCode, which: keyCode, charCode: type === "keypress" ? keyCode : 0 });
}

/** Strikes a key where the focus is. `effect` is what the browser does about it, unless the page prevents that. */
export function* strike(key: string, effect?: () => void, hold: Steps = settle(0)): Steps {
  const send = (type: string) => (document.activeElement as Element).dispatchEvent(keyEvent(type, key));
  let allowed = send("keydown");
  yield;
  if (allowed && (key.length === 1 || key === "Enter")) allowed = send("keypress");
  yield;
  if (allowed) effect?.();
  const modal = allowed && key === "Escape" ? topModal() : undefined;
  if (modal?.dispatchEvent(new Event("cancel", { cancelable: true }))) modal.close();
  yield* hold;
  send("keyup");
}

/** Puts a value in a field: by the keyboard if it takes text, and else by the pointer. */
export function* fill(field: Field, value: string): Steps {
  field.focus();
  yield* settle(0);
  if (!field.isConnected || field.value === value) return;
  const enter = () => {
    setNatively(field, "value", value);
    field.dispatchEvent(new InputEvent("input", { bubbles: true, data: value, inputType: "insertText" }));
  };
  if (/^(select|range|color)/.test(field.type)) enter();
  else yield* strike(value.at(-1) ?? "Backspace", enter);
  yield;
  if (field.isConnected) field.dispatchEvent(new Event("change", { bubbles: true }));
}

export function* pressEnter(field: Field): Steps {
  field.focus();
  yield* settle(0);
  if (document.activeElement === field) yield* strike("Enter", () => field.localName === "input" && field.isConnected && submitImplicitly(field));
}
