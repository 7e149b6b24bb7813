// Reports what an artifact asks of the page, and the page never does.
import { handlersOf } from "../browser/events";
import { propsOf } from "../fiber";
import { refuse } from "./outbox";

const reactNames = "onCopy onCut onPaste onSelect onAnimationStart onAnimationIteration onAnimationEnd onTransitionEnd onLoad".split(" ");
const types = new Set([...reactNames.map((name) => name.slice(2).toLowerCase()), "selectionchange"]);

/** The kit's libraries listen for these just in case, and do without. React's listeners are bound, and have no file. */
const isArtifacts = (handler: unknown) => typeof handler === "function" && /^(?!kit-)./.test(Reflect.get(handler, "fileName") ?? "");
const report = (type: string) => refuse(`The ${type} event is not relayed, so its handler never runs`);

const isLost = (type: string, loads: boolean) => types.has(type) && !(loads && type === "load");

function noteListeners(target: EventTarget, loads: boolean): void {
  for (const [type, handler] of handlersOf(target)) if (isLost(type, loads) && isArtifacts(handler)) report(type);
}

/** Looks at an element as it enters the tree. */
export function noteUnrelayed(element: Element): void {
  const loads = element.localName !== "img";
  // Asking for its listeners would compile each handler in an attribute.
  const inline = element.getAttributeNames().filter((name) => name.startsWith("on"));
  if (inline.length === 0) noteListeners(element, loads);
  for (const name of inline) if (isLost(name.slice(2), loads)) report(name.slice(2));
  const props = propsOf(element);
  for (const name of reactNames) if (isArtifacts(props[name])) report(name.slice(2).toLowerCase());
  if (element.hasAttribute("autofocus")) refuse("autofocus: the focus is not moved");
}

export function noteUnrelayedAbove(): void {
  noteListeners(document, true);
  noteListeners(window, true);
}
