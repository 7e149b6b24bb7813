// Finds what a person could do to the page as it stands.
import { handlersOf } from "../browser/events";
import { topModal } from "../browser/focus";
import { propsOf } from "../fiber";
import { lineOfProps } from "../jsx";
import { covers, isFolded, looksOf } from "./looks";
import { lineOfElement } from "./origin";
import { isField, optionsToPick } from "./samples";

export type Verb = "fill" | "pick" | "enter" | "click" | "double-click" | "right-click" | "hover" | "key";

export interface Action {
  verb: Verb;
  element: Element;
  /** The value to pick, or the key to press. */
  value?: string;
  /** It is the same for the controls that one tag makes, such as a button in each row. */
  kind: string;
  /** It is the same for a control that is mounted anew. */
  id: string;
}

export interface Survey {
  actions: Action[];
  /** The page's text and classes, to tell whether it has changed. */
  state: string;
  /** Whether nothing lies over an action's element. */
  reachable(action: Action): boolean;
}

const roles = /^(button|tab|switch|checkbox|radio|option|combobox|menuitem\w*)$/;

/** The verb that each event calls for. */
const verbs: Record<string, Verb | undefined> = {
  click: "click", mousedown: "click", pointerdown: "click", mouseup: "click", dblclick: "double-click", doubleclick: "double-click",
  contextmenu: "right-click", mouseenter: "hover", mouseover: "hover", mousemove: "hover", mouseleave: "hover", mouseout: "hover",
  pointerenter: "hover", pointerover: "hover", pointermove: "hover", keydown: "key", keyup: "key", keypress: "key",
};

type Handlers = Map<Verb, unknown[]>;
// A page's libraries, such as jQuery and Alpine, wrap the page's own handlers.
const fileOf = (handler: unknown) => String((handler as { fileName?: string }).fileName).replace("kit-scripts", "scripts");

/** The artifact's own handlers on a target: React's props if React made it, and listeners. */
function handlersOn(target: EventTarget, props: Record<string, unknown>): Handlers | undefined {
  let found: Handlers | undefined;
  const add = (type: string, handler: unknown) => {
    const verb = verbs[type];
    if (verb) (found ??= new Map()).set(verb, [...(found.get(verb) ?? []), handler]);
  };
  for (const name in props) {
    // Libraries put handlers on their wrappers. A link is worth a click if a router handles it.
    if (name[0] !== "o" || typeof props[name] !== "function") continue;
    if (lineOfProps.has(props) || !fileOf(props[name]).startsWith("kit-") || "href" in props) add(name.slice(2).toLowerCase(), props[name]);
  }
  const listeners = handlersOf(target);
  // React listens for everything on its root, with bound functions, and gives what is clickable an empty onclick.
  const isRoot = listeners.length > 50;
  const isSvg = target instanceof SVGElement; // D3 wraps the artifact's listeners
  for (const [type, handler] of listeners) {
    if (isRoot ? fileOf(handler) !== "undefined" && !fileOf(handler).startsWith("kit-") : isSvg || !fileOf(handler).startsWith("kit-") || "__on" in target) {
      add(type, handler);
    }
  }
  return found;
}

export function labelOf(element: Element): string {
  let text = isField(element) ? "" : element.textContent?.trim();
  for (const name of ["aria-label", "placeholder", "title", "name", "id"]) text ||= element.getAttribute(name) ?? "";
  return `<${element.localName}>${text ? ` "${text.slice(0, 200).replace(/\s+/g, " ").slice(0, 40)}"` : ""}`;
}

const commonKeys = ["ArrowRight", "ArrowDown", "ArrowLeft", "ArrowUp", " ", "Enter", "a", "1", "Backspace", "Escape"];

/** The keys worth pressing: the letters and digits that the handlers name, and the common ones. */
function keysFor(handlers: unknown[]): string[] {
  const named = handlers.flatMap((handler) => [...String(handler).matchAll(/(?:==|case) *["'](?:Key|Digit)?([\w+=*/?-])["']/g)]);
  return [...new Set([...named.slice(0, 8).map((match) => match[1].toLowerCase()), ...commonKeys])];
}

const quotedWords = (handlers: unknown[]) => new Set(handlers.flatMap((handler) => String(handler).match(/["'`][^"'`\n]{1,80}["'`]/g) ?? []).flatMap((text) => text.match(/[\w-]+/g) ?? []));

/** Whether an element surely has a box: an empty one may have none. */
const isPressable = (element: Element) => /^(canvas|img|svg|video)$/.test(element.localName) || (!/^(script|style)$/.test(element.localName) && !!element.textContent?.trim());

/** What an element takes from those around it. */
interface Around {
  pointer: boolean;
  /** An ancestor listens for keys. */
  keys: boolean;
  /** The kind of an ancestor that listens for clicks on all that it holds. */
  delegate?: string;
}

export function survey(): Survey {
  const actions: Action[] = [];
  const overlays: Element[] = [];
  const taken = new Map<string, number>();
  let state = "";

  function offer(verb: Verb, element: Element, origin: string, value?: string): void {
    const kind = `${verb} ${origin}`;
    const name = `${kind} ${verb === "key" ? "" : labelOf(element)} ${value ?? ""}`;
    const nth = taken.get(name) ?? 0;
    taken.set(name, nth + 1);
    actions.push({ verb, element, value, kind, id: `${name} ${nth}` });
  }

  function offerField(field: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, origin: string, keys: boolean): void {
    if (/^(hidden|file)$/.test(field.type) || field.hasAttribute("readonly")) return;
    state += field.value;
    offer("fill", field, origin);
    for (const value of optionsToPick(field)) offer("pick", field, origin, value);
    if (!/^(select|range|color)/.test(field.type) && (keys || (field.form && field.localName === "input"))) offer("enter", field, origin);
  }

  const { body } = document;
  const onPage = [window, document, document.documentElement, body].map((target) => handlersOn(target, {}));
  /** The presses that the page as a whole listens for, each with the words of its handlers' texts. */
  const pageWide = (["click", "double-click", "right-click"] as const).flatMap((verb) => {
    const handlers = onPage.flatMap((found) => found?.get(verb) ?? []);
    return handlers.length > 0 ? [{ verb, words: quotedWords(handlers), plain: false }] : [];
  });

  /** Such a handler gets a press on what it names, and one on something that it doesn't. */
  function offerToPage(element: Element, isLeaf: boolean): void {
    const names = [element.id, ...element.className.split(" "), ...element.getAttributeNames().filter((name) => name.startsWith("data-"))];
    for (const press of pageWide) {
      const named = names.find((name) => press.words.has(name));
      if (!named && (press.plain || !isLeaf || !isPressable(element))) continue;
      press.plain ||= !named;
      offer(press.verb, element, `page ${named ?? ""}`);
    }
  }

  function visit(element: Element, around: Around): void {
    const looks = looksOf(element);
    const tag = element.localName;
    // A see-through input stands over the control that is drawn for it.
    if (looks.hidden || (looks.faded && tag !== "input")) return;
    const pointer = looks.pointer ?? around.pointer;
    if (pointer && looks.fills && /^(fixed|absolute)$/.test(looks.position ?? "")) overlays.push(element);
    if (looks.disabled) return;
    const classes = element.className;
    state += classes;
    const props = propsOf(element);
    const handlers = handlersOn(element, props);
    const isChart = classes.startsWith("recharts-wrapper");
    const isButton =
      tag === "button" || tag === "summary" || (tag === "input" && !isField(element)) || roles.test(element.getAttribute("role") ?? "") ||
      (tag === "a" && /^#./.test(element.getAttribute("href") ?? "") && handlersOf(window).some(([type]) => type === "hashchange"));
    // Radix's own handlers work these.
    const isSlider = props.role === "slider";
    const hasTip = "data-state" in props && !props.role && !!(props.onPointerMove ?? props.onPointerEnter);
    const keys = around.keys || !!handlers?.has("key");
    let { delegate } = around;
    const isLeaf = !element.firstElementChild;
    if (pointer && (handlers || isButton || isChart || isSlider || hasTip || isField(element) || (delegate && isLeaf))) {
      const { lineNumber, columnNumber } = Object([...(handlers?.values() ?? [])][0]?.[0]) as Record<string, number>;
      const origin = `${tag} ${lineOfElement(element) ?? ""} ${lineNumber}:${columnNumber}`;
      if (isField(element)) return offerField(element, origin, keys);
      if (tag === "input") state += (element as HTMLInputElement).checked;
      // A plain listener may well ask which child was clicked, and the gaps between them may be too small to hit.
      const delegates = !isButton && !isLeaf && !props.onClick && !looks.fills && !!handlers?.has("click");
      if (isButton || (handlers?.has("click") && !delegates)) offer("click", element, origin);
      else if (delegate && isLeaf) offer("click", element, delegate);
      delegate = delegates ? origin : isButton ? undefined : delegate;
      for (const verb of ["double-click", "right-click", "hover"] as const) if (handlers?.has(verb)) offer(verb, element, origin);
      if ((isChart || hasTip) && !handlers?.has("hover")) offer("hover", element, origin);
      if (isSlider) for (const key of ["End", "Home"]) offer("key", element, origin, key);
      if (handlers?.has("key") && element.hasAttribute("tabindex") && !isButton) {
        for (const key of keysFor(handlers.get("key") ?? [])) offer("key", element, origin, key);
      }
    }
    if (pointer && pageWide.length > 0 && !handlers && !isButton && !delegate && !isField(element)) offerToPage(element, isLeaf);
    if (!isChart && !classes.startsWith("lucide")) visitChildren(element, { pointer, keys, delegate });
  }

  function visitChildren(parent: Element, around: Around): void {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (isFolded(node, parent)) continue;
      if (node.nodeType === Node.ELEMENT_NODE) visit(node as Element, around);
      else if (node.nodeType === Node.TEXT_NODE) state += (node as Text).data;
    }
  }

  const listening = onPage.flatMap((found) => found?.get("key") ?? []);
  const modal = topModal();
  visitChildren(modal ?? body, { pointer: looksOf(modal ?? body).pointer ?? true, keys: listening.length > 0 });
  // Any element may cover all of the body, so the body itself is the last resort.
  for (const { verb, plain } of pageWide) if (!plain && !modal && !actions.some((action) => action.verb === verb)) offer(verb, body, "page");
  for (const key of listening.length > 0 ? keysFor(listening) : []) offer("key", body, "window", key);
  return { actions, state, reachable: ({ element }) => !overlays.some((overlay) => covers(overlay, element)) };
}
