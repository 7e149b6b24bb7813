// Reports the handlers that an artifact sets for events which the page never sends, whenever it sets them.
import { define } from "../browser/define";
import { propsKeyOf } from "../fiber";
import { artifactFile } from "../program";
import { noteImage } from "./images";
import { refuse } from "./outbox";

const reactNames = `Copy Cut Paste Select AuxClick CompositionStart CompositionUpdate CompositionEnd AnimationStart AnimationIteration AnimationEnd
  TransitionRun TransitionStart TransitionEnd TransitionCancel`.split(/\s+/);
const others = "selectionchange selectstart beforeinput animationcancel devicemotion deviceorientation gamepadconnected".split(" ");
const types = new Set([...reactNames.map((name) => name.toLowerCase()), ...others]);
/** Each event's type, by the names of React's props for it. */
const typeOfProp: Record<string, string | undefined> = Object.create(null);
for (const name of reactNames) typeOfProp[`on${name}`] = typeOfProp[`on${name}Capture`] = name.toLowerCase();

const report = (type: string) => refuse(`The ${type} event is not relayed, so its handler never runs`);

/** A bound function has none. */
const fileOf = (handler: unknown) => (typeof handler === "function" ? (Reflect.get(handler, "fileName") as string | undefined) : undefined);

/** The kit's libraries listen for these just in case, and do without. */
const isKits = (handler: unknown) => !!fileOf(handler)?.startsWith("kit-");

function watchListeners(holder: EventTarget): void {
  const add = holder.addEventListener;
  define(holder, {
    addEventListener(this: unknown, type: string, handler: EventListenerOrEventListenerObject | null, options?: AddEventListenerOptions) {
      // React's listeners are bound too, so for one with no file the caller tells whose it is.
      if (handler && types.has(type) && (fileOf(handler) ? !isKits(handler) : new Error().stack?.split("\n", 2)[1]?.includes(artifactFile))) report(type);
      add.call(this, type, handler, options);
    },
  });
}

/** Gives a target a property such as `onpaste`, which tells when it is set. */
function watchProperty(target: object, type: string, value: unknown): void {
  Object.defineProperty(target, `on${type}`, {
    configurable: true,
    enumerable: value !== null,
    get: () => value,
    set(this: object, handler: unknown) {
      if (typeof handler === "function" && !isKits(handler)) report(type);
      watchProperty(this, type, handler);
    },
  });
}

export function installUnrelayed(): void {
  for (const holder of [Node.prototype, window]) watchListeners(holder);
  for (const holder of [HTMLElement.prototype, SVGElement.prototype, document, window]) for (const type of types) watchProperty(holder, type, null);
}

/** Where React keeps an element's props, and those that were last looked at. React replaces them as one. */
export interface Seen {
  key: string;
  props?: object;
}

/** Looks at an element as it enters the tree. */
export function noteEntered(element: Element): Seen {
  if (element.localName === "img") noteImage(element as HTMLImageElement);
  if (element.hasAttribute("autofocus")) refuse("autofocus: the focus is not moved");
  const seen = { key: propsKeyOf(element) ?? "" };
  noteProps(element, seen);
  return seen;
}

export function noteProps(element: Element, seen: Seen): void {
  const props = (seen.props = Reflect.get(element, seen.key) as Record<string, unknown> | undefined);
  for (const name in props) {
    const type = typeOfProp[name];
    if (type && typeof props[name] === "function" && !isKits(props[name])) report(type);
  }
}

/** Takes names and values in turn. */
export function noteAttributes(attrs: string[]): void {
  for (let i = 0; i < attrs.length; i += 2) if (attrs[i].startsWith("on") && types.has(attrs[i].slice(2))) report(attrs[i].slice(2));
}
