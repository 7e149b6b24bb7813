// Where the page has scrolled to, and where the component wants it to.
import { define } from "../browser/define";
import { lastLayout } from "./measure";
import { moved } from "./observers";
import { type Gesture, ROOT, type Scroll } from "./protocol";
import { container, idOf } from "./tree";

type Position = NonNullable<Gesture["scrolled"]>;

/** One past the cap is sent, so that the supervisor records the loss. */
const MAX_SCROLLS = 65;

const positions = new WeakMap<Element, Partial<Position>>();
const wanted: [Element, Omit<Scroll, "id">][] = [];

/** The body stands for the window. */
const scroller = (element: Element) => (element === document.documentElement || element === container ? (document.body ?? container) : element);

function positionOf(element: Element): Partial<Position> {
  const key = scroller(element);
  if (!positions.has(key)) positions.set(key, {});
  return positions.get(key) as Partial<Position>;
}

function want(element: Element, scroll: Omit<Scroll, "id">): void {
  const [lastElement, last] = wanted.at(-1) ?? [];
  if (lastElement === element && last && !last.block && !last.by && !scroll.block && !scroll.by) Object.assign(last, scroll);
  else if (wanted.length < MAX_SCROLLS) wanted.push([element, scroll]);
}

function move(given: Element, by: boolean, first?: ScrollToOptions | number, second?: number): void {
  const options = typeof first === "number" ? { left: first, top: second } : (first ?? {});
  const element = scroller(given);
  const position = positionOf(element);
  const scroll: Omit<Scroll, "id"> = { by, smooth: options.behavior === "smooth" };
  for (const axis of ["left", "top"] as const) {
    if (options[axis] === undefined) continue;
    const to = Number.isFinite(Number(options[axis])) ? Number(options[axis]) : 0;
    scroll[axis] = to;
    if (!scroll.smooth) position[axis] = Math.max(0, Math.min(to + (by ? (position[axis] ?? 0) : 0), roomOf(element, axis)));
  }
  want(element, scroll);
}

/** How far an element could scroll when it was last measured. The page's own scroll event corrects that. */
function roomOf(element: Element, axis: "left" | "top"): number {
  const layout = lastLayout(element === document.body ? document.documentElement : element);
  const i = axis === "left" ? 0 : 1;
  return layout ? layout.extent[i] - layout.client[i + 2] : Infinity;
}

export function installScrolling(): void {
  for (const [axis, edge] of [["top", "Top"], ["left", "Left"]] as const) {
    define(Element.prototype, {
      get [`scroll${edge}`]() {
        return positionOf(this)[axis] ?? 0;
      },
      set [`scroll${edge}`](to: number) {
        move(this, false, { [axis]: to });
      },
    });
  }
  define(Element.prototype, {
    scrollTo(first?: ScrollToOptions | number, second?: number): void {
      move(this, false, first, second);
    },
    scrollBy(first?: ScrollToOptions | number, second?: number): void {
      move(this, true, first, second);
    },
    scrollIntoView(how?: boolean | ScrollIntoViewOptions): void {
      const { block = how === false ? "end" : "start", inline = "nearest", behavior } = (typeof how === "object" && how) || {};
      want(scroller(this), { block: String(block), inline: String(inline), smooth: behavior === "smooth" });
    },
  });
  define(Element.prototype, { scroll: Element.prototype.scrollTo });
  for (const name of ["scroll", "scrollTo", "scrollBy"]) {
    define(globalThis, { [name]: (first?: ScrollToOptions | number, second?: number) => move(container, name === "scrollBy", first, second) });
  }
  for (const [name, axis] of [["scrollX", "left"], ["pageXOffset", "left"], ["scrollY", "top"], ["pageYOffset", "top"]] as const) {
    define(globalThis, {
      get [name]() {
        return positionOf(container)[axis] ?? 0;
      },
      // A script may take the name for its own.
      set [name](value: unknown) {
        Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
      },
    });
  }
}

export function scrolled(element: Element, position: Position): void {
  positions.set(element, position);
  moved();
  const whole = element === document.body;
  (whole ? document : element).dispatchEvent(new Event("scroll", { bubbles: whole }));
}

/** This entry's scrolls. As in a browser, one of an element that is not in the document is nothing. */
export function takeScrolls(): Scroll[] | undefined {
  if (wanted.length === 0) return undefined;
  return wanted.splice(0).flatMap(([element, scroll]) => {
    const id = element === document.body ? ROOT : idOf(element);
    return id === undefined ? [] : [{ ...scroll, id }];
  });
}
