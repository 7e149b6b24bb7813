// Replays scrolling, the wheel, touches, drags and the context menu.
import { handlersOf } from "../browser/events";
import { propsOf } from "../fiber";
import { replayDrag } from "./dragging";
import { type Claims, type Finger, ROOT, type WireEvent } from "./protocol";
import { scrolled } from "./scrolling";
import { container, elementOf, idOf } from "./tree";

const claims: Claims = { contextmenu: 0, wheel: 0, touchmove: 0, press: 0 };
/** The number of the press that is going on. */
let press = 0;
/** Whether the component prevented the latest touch, which then makes no click. */
let touchPrevented = false;
let told = JSON.stringify(claims);

/** The claims, if they have changed. */
export function takeClaims(): Claims | undefined {
  const last = told;
  return (told = JSON.stringify(claims)) === last ? undefined : claims;
}

/** The press that is going on is the component's own drag, so it selects no text. */
export function claimPress(): void {
  if (press) claims.press = press;
}

/** React listens for everything on these. */
const isReactRoot = (target: object) => target instanceof Element && Object.keys(target).some((key) => key.startsWith("_reactListening"));

function hasMenu(target: EventTarget): boolean {
  if (target instanceof Element && propsOf(target).onContextMenu) return true;
  return !isReactRoot(target) && handlersOf(target).some(([type]) => type === "contextmenu");
}

/** Finds whose menu a right click or a long press here would open, before it comes. */
function aim(target: number): void {
  claims.contextmenu = handlersOf(document).concat(handlersOf(globalThis)).some(([kind]) => kind === "contextmenu") ? ROOT : 0;
  for (let at: Element | null | undefined = elementOf(target); at && !claims.contextmenu; at = at.parentElement) {
    if (hasMenu(at)) claims.contextmenu = idOf(at) ?? ROOT;
  }
}

/** Claims the next such events for the element whose listener prevents this one. As in Chromium, those at the top are passive. */
function fireClaiming(target: Element, event: Event, type: "wheel" | "touchmove"): void {
  // Whatever prevented a touch from starting holds its movements too.
  if (event.type === "wheel" || (event.type === "touchmove" && !touchPrevented)) claims[type] = 0;
  event.preventDefault = () => {
    const at = event.currentTarget;
    if (!(at instanceof Element) || at === document.body || isReactRoot(at)) return;
    claims[type] = idOf(at) ?? 0;
    Event.prototype.preventDefault.call(event);
  };
  target.dispatchEvent(event);
}

function touchList(fingers: Finger[]): Touch[] {
  const list = fingers.map(({ id, target, x, y }) => ({
    ...{ identifier: id, target: elementOf(target), radiusX: 1, radiusY: 1, force: 1 },
    ...{ clientX: x, clientY: y, pageX: x + container.scrollLeft, pageY: y + container.scrollTop, screenX: x, screenY: y },
  }));
  return Object.assign(list, { item: (index: number) => list[index] ?? null }) as unknown as Touch[];
}

/** Replays an event if it is a gesture, and says whether it is dealt with. */
export function tookGesture(event: WireEvent): boolean {
  const { type, target } = event;
  if (type === "pointerover" || type === "pointerdown") aim(target);
  if (type === "pointerdown") [touchPrevented, press] = [false, event.seq ?? 0];
  if (type === "pointerup" || type === "pointercancel") press = 0;
  const tap = type === "click" && event.pointerType === "touch";
  if (tap ? !touchPrevented : event.gesture) replayGesture(event);
  return tap ? touchPrevented : event.gesture !== undefined;
}

function replayGesture(event: WireEvent): void {
  const { type, gesture = {}, x = 0, y = 0, button = 0, buttons = 0, altKey = false, ctrlKey = false, metaKey = false, shiftKey = false } = event;
  const target = elementOf(event.target);
  const corner = event.boxes?.find((box) => box.id === event.target) ?? { x: 0, y: 0 };
  const common = { bubbles: true, cancelable: true, altKey, ctrlKey, metaKey, shiftKey };
  const place = { x, y, clientX: x, clientY: y, pageX: x + container.scrollLeft, pageY: y + container.scrollTop, offsetX: x - corner.x, offsetY: y - corner.y };
  const mouse = { ...common, ...place, button, buttons };
  if (type.startsWith("dr")) return replayDrag(target, event, mouse);
  if (!target) return;
  if (type === "scroll") {
    if (gesture.scrolled) scrolled(target, gesture.scrolled);
  } else if (type === "toggle") {
    target.toggleAttribute("open", gesture.open === true);
    target.dispatchEvent(new Event(type));
  } else if (type === "click") {
    // A finger makes mouse events only once it has turned out to be a tap.
    for (const twin of ["mousemove", "mousedown", "mouseup"]) target.dispatchEvent(new MouseEvent(twin, mouse));
  } else if (type === "contextmenu") {
    target.dispatchEvent(new PointerEvent(type, mouse));
  } else if (type === "wheel") {
    const { deltaX, deltaY, deltaMode } = gesture;
    fireClaiming(target, new WheelEvent(type, { ...mouse, deltaX, deltaY, deltaMode }), type);
  } else {
    const { touches = [], changed = [] } = gesture;
    const targetTouches = touchList(touches.filter((finger) => finger.target === event.target));
    const touch = new TouchEvent(type, { ...common, touches: touchList(touches), changedTouches: touchList(changed), targetTouches });
    if (type === "touchend" || type === "touchcancel") target.dispatchEvent(touch);
    else fireClaiming(target, touch, "touchmove");
    touchPrevented ||= touch.defaultPrevented;
  }
}
