// Events with a capture phase, which React relies on and linkedom leaves out.
import { clock } from "./clock";
import { define } from "./define";
import { guarded } from "./page";

type Callback = ((event: PageEvent) => void) | { handleEvent(event: PageEvent): void };
type Options = boolean | { capture?: boolean; once?: boolean; signal?: AbortSignal } | null;

interface Listener {
  callback: Callback;
  capture: boolean;
  once: boolean;
  removed: boolean;
}

const listeners = Symbol("listeners");
const path = Symbol("path");
const halted = Symbol("halted");
const [NONE, CAPTURING, AT_TARGET, BUBBLING] = [0, 1, 2, 3];

export class PageEvent {
  bubbles = false;
  cancelable = false;
  composed = false;
  cancelBubble = false;
  defaultPrevented = false;
  isTrusted = false;
  eventPhase = NONE;
  timeStamp = clock.now;
  target: PageTarget | null = null;
  currentTarget: PageTarget | null = null;
  [path]: PageTarget[] = [];
  [halted] = false;

  constructor(
    public type: string,
    init?: object,
  ) {
    Object.assign(this, init);
  }
  get srcElement() {
    return this.target;
  }
  initEvent(type: string, bubbles = false, cancelable = false): void {
    Object.assign(this, { type, bubbles, cancelable });
  }
  initCustomEvent(type: string, bubbles = false, cancelable = false, detail: unknown = null): void {
    Object.assign(this, { type, bubbles, cancelable, detail });
  }
  composedPath(): PageTarget[] {
    return [...this[path]];
  }
  preventDefault(): void {
    this.defaultPrevented ||= this.cancelable;
  }
  stopPropagation(): void {
    this.cancelBubble = true;
  }
  stopImmediatePropagation(): void {
    this.cancelBubble = this[halted] = true;
  }
}

const captures = (options?: Options) => (typeof options === "object" ? !!options?.capture : !!options);

export class PageTarget {
  declare [listeners]?: Map<string, Listener[]>;

  addEventListener(type: string, callback: Callback | null, options?: Options): void {
    const { once = false, signal } = (typeof options === "object" && options) || {};
    if (!callback || signal?.aborted) return;
    const capture = captures(options);
    const byType = (this[listeners] ??= new Map<string, Listener[]>());
    const list = byType.get(type) ?? [];
    if (list.some((l) => l.callback === callback && l.capture === capture)) return;
    // Lists are replaced, never changed, so that a dispatch under way keeps its own.
    byType.set(type, [...list, { callback, capture, once, removed: false }]);
    signal?.addEventListener("abort", () => this.removeEventListener(type, callback, capture));
  }

  removeEventListener(type: string, callback: Callback | null, options?: Options): void {
    const list = this[listeners]?.get(type);
    const found = list?.find((l) => l.callback === callback && l.capture === captures(options));
    if (!list || !found) return;
    found.removed = true;
    this[listeners]?.set(type, list.toSpliced(list.indexOf(found), 1));
  }

  dispatchEvent(event: PageEvent): boolean {
    const targets = (event[path] = ancestry(this));
    const outer = windowTarget.event;
    windowTarget.event = event;
    event.target = this;
    for (let i = targets.length - 1; i >= 0; i--) deliver(targets[i], event, true);
    for (const target of event.bubbles ? targets : [this]) deliver(target, event, false);
    windowTarget.event = outer;
    Object.assign(event, { eventPhase: NONE, currentTarget: null, cancelBubble: false, [halted]: false });
    return !event.defaultPrevented;
  }
}

const windowTarget = globalThis as unknown as PageTarget & { event?: PageEvent };

/** Handlers that are written in attributes, and javascript: links. Only an HTML page runs them. */
export const attributeHandlers = {
  find: (() => undefined) as (target: unknown, type: string) => ((event: Event) => unknown) | undefined,
  follow: (() => {}) as (link: Element, code: string) => void,
};

/** What listens on a target, by the type of event: its listeners, and properties such as `onclick`. */
export function handlersOf(target: EventTarget): [string, unknown][] {
  const found: [string, unknown][] = [];
  for (const [type, list] of (target as unknown as PageTarget)[listeners] ?? []) {
    for (const { callback } of list) found.push([type, callback]);
  }
  for (const key of Object.keys(target)) {
    const handler: unknown = key.startsWith("on") && Reflect.get(target, key);
    if (typeof handler === "function") found.push([key.slice(2), handler]);
  }
  for (const name of target instanceof Element ? target.getAttributeNames() : []) {
    const handler = name.startsWith("on") && !Object.hasOwn(target, name) && attributeHandlers.find(target, name.slice(2));
    if (handler) found.push([name.slice(2), handler]);
  }
  return found;
}

function ancestry(target: PageTarget): PageTarget[] {
  const targets: unknown[] = [];
  for (let node = target as unknown as Node | null; node; node = node.parentNode ?? (node.nodeType === 11 ? (node as ShadowRoot).host : null)) targets.push(node);
  if (targets.at(-1) === globalThis.document) targets.push(globalThis);
  return targets as PageTarget[];
}

function deliver(target: PageTarget, event: PageEvent, capture: boolean): void {
  if (event.cancelBubble) return;
  event.currentTarget = target;
  event.eventPhase = target === event.target ? AT_TARGET : capture ? CAPTURING : BUBBLING;
  for (const listener of target[listeners]?.get(event.type) ?? []) {
    if (listener.capture !== capture || listener.removed || event[halted]) continue;
    const { callback } = listener;
    if (listener.once) target.removeEventListener(event.type, callback, capture);
    guarded(() => (typeof callback === "function" ? callback.call(target, event) : callback.handleEvent(event)));
  }
  const property = "on" + event.type;
  if (!capture) {
    const handler: unknown = Object.hasOwn(target, property) ? Reflect.get(target, property) : attributeHandlers.find(target, event.type);
    if (typeof handler === "function") guarded(() => handler.call(target, event) === false && event.preventDefault());
  }
}

/** Declares a kind of event by the defaults of its fields. */
function kind(name: string, Base: typeof PageEvent, defaults: object): typeof PageEvent {
  const Kind = class extends Base {};
  Object.defineProperty(Kind, "name", { value: name });
  define(Kind.prototype, defaults);
  define(globalThis, { [name]: Kind });
  return Kind;
}

const zeros = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, 0]));
const modifiers = { altKey: false, ctrlKey: false, metaKey: false, shiftKey: false, getModifierState: () => false };
const UI = kind("UIEvent", PageEvent, { detail: 0, which: 0, view: globalThis });
const Mouse = kind("MouseEvent", UI, {
  ...modifiers,
  ...zeros("button buttons x y clientX clientY pageX pageY screenX screenY offsetX offsetY movementX movementY"),
  relatedTarget: null,
});
kind("PointerEvent", Mouse, {
  ...zeros("pressure tangentialPressure tiltX tiltY twist"),
  ...{ pointerId: 1, width: 1, height: 1, pointerType: "mouse", isPrimary: true },
});
kind("WheelEvent", Mouse, zeros("deltaX deltaY deltaZ deltaMode"));
kind("DragEvent", Mouse, { dataTransfer: null });
kind("KeyboardEvent", UI, { ...modifiers, ...zeros("keyCode charCode location"), key: "", code: "", repeat: false, isComposing: false });
kind("TouchEvent", UI, { ...modifiers, touches: [], targetTouches: [], changedTouches: [] });
kind("FocusEvent", UI, { relatedTarget: null });
kind("InputEvent", UI, { data: null, inputType: "", isComposing: false });
kind("CompositionEvent", UI, { data: "" });
kind("SubmitEvent", PageEvent, { submitter: null });
kind("CustomEvent", PageEvent, { detail: null });
kind("MessageEvent", PageEvent, { data: null, origin: "", source: null });
kind("ErrorEvent", PageEvent, { message: "", error: undefined });
// Without this one, core-js puts its own Promise in place of the engine's.
kind("PromiseRejectionEvent", PageEvent, { promise: null, reason: undefined });
kind("PopStateEvent", PageEvent, { state: null });
kind("HashChangeEvent", PageEvent, { oldURL: "", newURL: "" });
kind("StorageEvent", PageEvent, { key: null, oldValue: null, newValue: null });
kind("AnimationEvent", PageEvent, { animationName: "", elapsedTime: 0 });
kind("TransitionEvent", PageEvent, { propertyName: "", elapsedTime: 0 });

const { addEventListener, removeEventListener, dispatchEvent } = PageTarget.prototype;
define(globalThis, {
  Event: PageEvent,
  EventTarget: PageTarget,
  event: undefined,
  addEventListener: addEventListener.bind(windowTarget),
  removeEventListener: removeEventListener.bind(windowTarget),
  dispatchEvent: dispatchEvent.bind(windowTarget),
});
