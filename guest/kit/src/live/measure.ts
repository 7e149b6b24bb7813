// Asks the page for its layout, in the middle of an entry. An answer holds until the document changes or the entry ends.
import { native } from "../../../core/native";
import { refuse } from "./outbox";
import { HTML, type Layout, type Question, ROOT } from "./protocol";
import { changedStyles } from "./styles";
import { canvasSizes, changes, container, elementOf, idOf } from "./tree";

/** wire.MaxMeasures and wire.MaxMeasured. */
const MAX_QUESTIONS = 256;
const MAX_IDS = 256;
/** How many of an element's ancestors, and of its siblings, are asked for with it. */
const NEARBY = 24;

type Detail = Pick<Question, "style" | "path">;

/** Whether there is a page to ask. */
let measures = false;
export const startMeasuring = (): void => void (measures = true);

/** Null is an element that the page doesn't show. */
const fresh = new Map<Element, Layout | null>();
const last = new WeakMap<Element, Layout>();
let questions = 0;
let unanswered = false;
let touched = true;
let watching = false;
let sizes = "";
let sent = false;

/** Whether this entry has sent a change with a question. */
export const treeChanged = (): boolean => sent;

const methods = "setAttribute setAttributeNS setAttributeNode removeAttribute removeAttributeNode insertBefore removeChild replaceChild replaceChildren replaceWith remove before after";
const setters = "value data innerHTML textContent";

/** Walking the tree at each read would cost far more than hearing of each change. */
function watchChanges(): void {
  watching = true;
  const samples = [...["div", "input", "textarea", "select", "style"].map((tag) => document.createElement(tag)), document.createTextNode(""), document.createAttribute("a")];
  const holders = new Set<object>();
  for (const sample of samples) for (let at = Object.getPrototypeOf(sample); at; at = Object.getPrototypeOf(at)) holders.add(at);
  for (const holder of holders) {
    for (const [names, part] of [[methods, "value"], [setters, "set"]] as const) {
      for (const name of names.split(" ")) {
        const member = Object.getOwnPropertyDescriptor(holder, name);
        const change = member?.[part] as ((first: unknown) => unknown) | undefined;
        if (!change) continue;
        const heard = function (this: unknown, ...args: [unknown]): unknown {
          touched = true;
          return change.apply(this, args);
        };
        Object.defineProperty(holder, name, { ...member, [part]: heard });
      }
    }
  }
}

/** The page scrolls and resizes between entries. */
export function forgetLayout(): void {
  fresh.clear();
  [questions, unanswered, touched, sent] = [0, false, true, false];
}

function mayAsk(): boolean {
  if (questions >= MAX_QUESTIONS) refuse("layout: sizes past 256 measurements in one entry are old ones, or guesses");
  return questions < MAX_QUESTIONS && !unanswered;
}

/** Sends what has changed, and asks about those of the elements that are not known. */
function ask(elements: () => Element[], question: Question): Layout[] {
  if (!watching) watchChanges();
  const set = touched ? changes() : [];
  const styles = touched ? changedStyles() : undefined;
  const canvases = canvasSizes();
  const changed = set.length > 0 || styles !== undefined;
  sent ||= changed;
  if (changed || sizes !== `${canvases}`) fresh.clear();
  [touched, sizes] = [false, `${canvases}`];
  const wanted = elements().filter((element) => !knows(element, question));
  const idFor = (element: Element) => (element === document.documentElement ? HTML : element === container ? ROOT : idOf(element));
  const ids = wanted.slice(0, MAX_IDS).flatMap((element) => idFor(element) ?? []);
  let layouts: Layout[] | null = [];
  if (changed || ids.length > 0 || question.point) {
    questions++;
    layouts = JSON.parse(native.host("measure", JSON.stringify({ set, styles, question: { ...question, ids, canvases } })) ?? "null") as Layout[] | null;
  }
  if (!layouts) {
    unanswered = true;
    refuse("layout: the page did not answer in time, so some sizes are old ones, or guesses");
    return [];
  }
  const byId = new Map(layouts.map((layout) => [layout.id, layout]));
  for (const element of wanted.slice(0, MAX_IDS)) {
    const layout = byId.get(idFor(element) ?? NaN);
    fresh.set(element, layout ?? null);
    if (layout) last.set(element, layout);
  }
  return layouts;
}

function knows(element: Element, { style, path }: Detail): boolean {
  const layout = fresh.get(element);
  return layout === null || (layout !== undefined && (!style || !!layout.style) && (!path || !!layout.shape?.points));
}

/** Code that reads a second element is likely to go on: up the tree, or along a list. */
function withNearby(element: Element): Element[] {
  const list = [element];
  for (const step of ["parentElement", "nextElementSibling"] as const) {
    for (let at = element[step], left = NEARBY; at && left > 0; at = at[step], left--) list.push(at);
  }
  return list;
}

const zeros: Layout["rect"] = [0, 0, 0, 0];
const nowhere: Layout = { id: NaN, rect: zeros, offset: zeros, client: zeros, extent: [0, 0], content: [0, 0] };

/** An element's layout, or undefined if only a guess can be had. */
export function layoutOf(element: Element, detail: Detail = {}): Layout | undefined {
  if (!measures) return undefined;
  if (!element.isConnected) return nowhere;
  if ((touched || !knows(element, detail)) && mayAsk()) ask(() => (fresh.size > 0 && !detail.path && !knows(element, detail) ? withNearby(element) : [element]), detail);
  return last.get(element);
}

/** The layout that was last measured, however long ago. */
export const lastLayout = (element: Element): Layout | undefined => last.get(element);

/** Measures elements together, which are about to be read. */
export function measureAll(elements: Element[]): void {
  for (let at = 0; measures && at < elements.length && mayAsk(); at += MAX_IDS) ask(() => elements.slice(at, at + MAX_IDS), {});
}

/** The elements at a point, from the front. */
export function elementsAt(x: number, y: number): Element[] {
  if (!Number.isFinite(x + y) || !mayAsk()) return [];
  return ask(() => [], { point: [x, y] }).flatMap(({ id }) => elementOf(id) ?? []);
}
