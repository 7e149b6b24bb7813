// Replaces the kit's guessed sizes and styles by the browser's real ones, where there is a page to ask.
import { define } from "../browser/define";
import { handlersOf } from "../browser/events";
import { viewport } from "../browser/layout";
import { Matrix, Point } from "../browser/matrix";
import { documentMembers } from "../browser/own";
import { computed } from "../browser/style";
import { matchesMedia } from "../browser/viewport";
import { elementsAt, layoutOf } from "./measure";
import { type Box, type Layout, measuredStyles, PATH_STEPS, ROOT } from "./protocol";
import { elementOf } from "./tree";

/** Makes a method or a getter answer from the element's layout. The guess stays for an element that has none. */
function replace<Args extends unknown[]>(holder: object, name: string, read: (layout: Layout, ...args: Args) => unknown): void {
  const member = Object.getOwnPropertyDescriptor(holder, name) ?? {};
  const isMethod = typeof member.value === "function";
  const guess = (isMethod ? member.value : (member.get ?? (() => member.value))) as (...args: Args) => unknown;
  function real(this: Element, ...args: Args): unknown {
    const layout = layoutOf(this, { path: name === "getPointAtLength" });
    const value = layout && read(layout, ...args);
    return value === undefined ? guess.apply(this, args) : value;
  }
  Object.defineProperty(holder, name, isMethod ? { value: real } : { get: real });
}

function pointAt({ shape }: Layout, distance: number): Point | undefined {
  if (!shape?.points) return undefined;
  const at = Math.min(Math.max(distance / shape.length || 0, 0), 1) * PATH_STEPS;
  const [[x, y], [nextX, nextY]] = [shape.points[Math.floor(at)], shape.points[Math.ceil(at)]];
  return new Point(x + (nextX - x) * (at % 1), y + (nextY - y) * (at % 1));
}

/** The media queries that have listeners, and what each last said. */
const queries = new Map<MediaQueryList, boolean>();

function matchMedia(media: string): MediaQueryList {
  const list = new EventTarget() as MediaQueryList;
  const { addEventListener, removeEventListener } = list;
  define(list, {
    media,
    get matches() {
      return matchesMedia(String(media));
    },
    set onchange(listener: EventListener | null) {
      if (listener) this.addListener(listener);
    },
    addEventListener(type: string, listener: EventListener) {
      queries.set(list, list.matches);
      addEventListener.call(list, type, listener);
    },
    removeEventListener(type: string, listener: EventListener) {
      removeEventListener.call(list, type, listener);
      if (handlersOf(list).length === 0) queries.delete(list);
    },
    addListener: (listener: EventListener) => list.addEventListener("change", listener),
    removeListener: (listener: EventListener) => list.removeEventListener("change", listener),
  });
  return list;
}

export function installGeometry(): void {
  const { prototype } = Element;
  replace(prototype, "getBoundingClientRect", ({ rect }) => new DOMRect(...rect));
  replace(prototype, "getClientRects", ({ rect, seen }) => (seen ? [new DOMRect(...rect)] : []));
  replace(prototype, "offsetParent", ({ parent }) => elementOf(parent) ?? null);
  ["Left", "Top", "Width", "Height"].forEach((part, i) => {
    for (const kind of ["client", "offset"] as const) replace(prototype, kind + part, (layout) => layout[kind][i]);
    if (i > 1) replace(prototype, `scroll${part}`, ({ extent }) => extent[i - 2]);
  });

  const svg = SVGElement.prototype;
  replace(svg, "getBBox", ({ shape }) => shape && new DOMRect(...shape.box));
  replace(svg, "getScreenCTM", ({ shape }) => shape && new Matrix(shape.matrix));
  for (const name of ["getTotalLength", "getComputedTextLength"]) replace(svg, name, ({ shape }) => shape?.length);
  replace(svg, "getPointAtLength", pointAt);

  const names = new Set(measuredStyles);
  computed.real = (element, name) => (names.has(name) ? layoutOf(element, { style: true })?.style?.[name] : undefined);
  const hits = { elementsFromPoint: elementsAt, elementFromPoint: (x: number, y: number) => elementsAt(x, y)[0] ?? null };
  // An HTML page gets the members as it opens.
  for (const holder of [document, documentMembers]) define(holder, hits);
  define(globalThis, { matchMedia });
}

/** Follows the size of the component's box, which is its window. */
export function learnWindow(boxes: Box[]): void {
  const { width, height } = boxes.find(({ id }) => id === ROOT) ?? viewport;
  if (width === viewport.width && height === viewport.height) return;
  Object.assign(viewport, { width, height });
  Object.assign(visualViewport as object, { width, height });
  Object.assign(globalThis, { innerWidth: width, innerHeight: height });
  dispatchEvent(new Event("resize"));
  for (const [list, matched] of [...queries]) {
    const { matches, media } = list;
    queries.set(list, matches);
    if (matches !== matched) list.dispatchEvent(Object.assign(new Event("change"), { matches, media }));
  }
}
