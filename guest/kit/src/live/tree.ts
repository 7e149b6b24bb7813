// Finds the elements that changed since the last entry.
import { topModal } from "../browser/focus";
import { canvasAttributes } from "../canvas";
import { MAX_CANVASES } from "../canvas/codes";
import { forBrowser, mounted } from "./page";
import { withoutFile } from "./offers";
import { ROOT, type WireElement } from "./protocol";
import { noteLibraries, setAside } from "./styles";
import { noteAttributes, noteEntered, noteProps, type Seen } from "./unrelayed";

interface Sent {
  id: number;
  attrs: string[];
  kids: (number | string)[];
  /** The last walk that reached the element. */
  walk: number;
  seen: Seen;
}

// linkedom keeps a document as one list: an element, its attributes, its children, and then its end.
// Reading that list is several times quicker than its DOM methods, and its MutationObserver misses changes.
const symbol = (name: string) => Object.getOwnPropertySymbols(document.body).find((s) => s.description === name) as symbol;
const NEXT = symbol("next");
const END = symbol("end");
const SENT = Symbol("sent");

type Link = { nodeType: number; name: string; value: string; data: string; [key: symbol]: Link };
type Tracked = Element & { [SENT]?: Sent };

/** The supervisor refuses a tree far shallower than this. It only spares the stack. */
const DEEPEST = 200;
const STATE = new Set(["value", "checked", "selected"]);
const FIELDS = new Set(["input", "textarea", "select", "option"]);

const elements = new Map<number, Tracked>();
let lastId = ROOT;
let walk = 0;
let changed: WireElement[] = [];
let canvases: HTMLCanvasElement[] = [];

/** React's container. Its children are sent as the root's own, beside whatever portals add to the body. */
export const container = Object.assign(document.createElement("div"), { id: "root" });

export const elementOf = (id: number | undefined): Element | undefined => elements.get(id ?? 0);

export function idOf(element: Tracked): number | undefined {
  const sent = element[SENT];
  return sent?.walk === walk ? sent.id : undefined;
}

export function changes(): WireElement[] {
  walk++;
  [changed, canvases] = [[], []];
  // A page may have no body.
  visit(document.body ?? container, 0);
  if (changed.length === 0) return changed;
  for (const [id, element] of elements) if (element[SENT]?.walk !== walk) elements.delete(id);
  return changed;
}

/** The id and size of each canvas that the last walk met. */
export function canvasSizes(): [number, number, number][] {
  return canvases.slice(0, MAX_CANVASES).map((canvas) => [idOf(canvas) ?? 0, canvas.width | 0, canvas.height | 0]);
}

function visit(element: Tracked, depth: number): number {
  let attrs: string[] = [];
  const kids: (number | string)[] = [];
  // What a canvas holds is never shown.
  if (element.localName === "canvas") attrs = canvasAttributes(element as HTMLCanvasElement);
  else if (depth < DEEPEST) read(element, attrs, kids, depth);
  if (mounted.page) {
    noteAttributes(attrs);
    attrs = forBrowser(attrs);
  }
  const tag = depth === 0 ? "div" : element.localName;
  if (FIELDS.has(tag)) attrs = withState(element as HTMLInputElement, attrs);
  if (tag === "canvas") canvases.push(element as HTMLCanvasElement);
  if (tag === "a") attrs = withoutFile(attrs);
  if (tag === "dialog" && element === topModal()) attrs.push("data-modal", "");
  if (tag === "textarea") kids.length = 0;

  // An element that left the tree and came back is new: the supervisor has forgotten it.
  const old = element[SENT]?.walk === walk - 1 ? element[SENT] : undefined;
  const seen = old?.seen ?? noteEntered(element);
  if ((element as unknown as Record<string, unknown>)[seen.key] !== seen.props) noteProps(element, seen);
  if (old && same(old.attrs, attrs) && same(old.kids, kids)) {
    old.walk = walk;
    return old.id;
  }
  if (!old) noteLibraries(attrs);
  const id = old?.id ?? (depth === 0 ? ROOT : ++lastId);
  element[SENT] = { id, attrs, kids, walk, seen };
  elements.set(id, element);
  changed.push({ id, tag, attrs: attrs.length > 0 ? attrs : undefined, kids: kids.length > 0 ? kids : undefined });
  return id;
}

function read(element: Element, attrs: string[], kids: (number | string)[], depth: number): void {
  const start = element as unknown as Link;
  for (let link = start[NEXT], end = start[END]; link !== end; link = link[NEXT]) {
    const type = link.nodeType;
    if (type === 2) {
      attrs.push(link.name, link.value);
    } else if (type === 1) {
      const child = link as unknown as Element;
      if (child === container) read(child, [], kids, depth);
      else if (!setAside(child)) kids.push(visit(child, depth + 1));
      link = link[END];
    } else if (type === 3) {
      // Neighbours are joined: React makes three nodes of `a {b} c`, and nodes are capped.
      if (typeof kids[kids.length - 1] === "string") kids[kids.length - 1] += link.data;
      else kids.push(`${link.data}`);
    }
  }
}

/** Replaces a field's defaults, which are its attributes, by its present state. */
function withState(field: HTMLInputElement, given: string[]): string[] {
  const attrs = given.filter((_, i) => !STATE.has(given[i - (i % 2)]));
  if (field.value !== "" || field.localName === "option") attrs.push("value", field.value);
  if (field.localName === "input" && field.checked) attrs.push("checked", "");
  if (field instanceof HTMLOptionElement && field.selected) attrs.push("selected", "");
  return attrs;
}

function same(a: unknown[], b: unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = a.length; i-- > 0; ) if (a[i] !== b[i]) return false;
  return true;
}
