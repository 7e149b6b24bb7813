// Where the page has scrolled to, and where the component wants it to.
import { define } from "../browser/define";
import { knownBox } from "./geometry";
import { type Gesture, ROOT, type Scroll } from "./protocol";
import { container, idOf } from "./tree";

type Position = NonNullable<Gesture["scrolled"]>;

/** Past the end of anything. */
const END = 1e9;
/** One past the cap is sent, so that the supervisor records the loss. */
const MAX_SCROLLS = 65;

const positions = new WeakMap<Element, Partial<Position>>();
const wanted: [Element, Omit<Scroll, "id">][] = [];
/** The elements whose extent was read in this entry. */
const measured = { top: new Set<Element>(), left: new Set<Element>() };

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
    // The extent that we gave was old, or a guess. Whoever read it and scrolls that far means the end.
    const read = measured[axis].has(element);
    const room = !read ? 0 : axis === "top" ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
    scroll[axis] = read && !by && to >= room ? END : to;
    if (!scroll.smooth) position[axis] = Math.max(0, scroll[axis] === END ? room : to + (by ? (position[axis] ?? 0) : 0));
  }
  want(element, scroll);
}

/** An estimate, for a field that grows with its text. */
function heightOfText(field: HTMLTextAreaElement): number {
  const small = field.classList.contains("text-sm");
  const padding = 8 * Number(/(?:^| )py?-([\d.]+)/.exec(field.className)?.[1] ?? 0);
  const columns = Math.max((field.clientWidth - padding) / (small ? 7 : 8), 10);
  const lines = field.value.split("\n").reduce((sum, line) => sum + Math.max(Math.ceil(line.length / columns), 1), 0);
  return Math.max(lines, Number(field.getAttribute("rows")) || 2) * (small ? 20 : 24) + padding;
}

export function installScrolling(): void {
  for (const [axis, edge, extent, size] of [["top", "Top", "Height", "height"], ["left", "Left", "Width", "width"]] as const) {
    define(Element.prototype, {
      get [`scroll${edge}`]() {
        return positionOf(this)[axis] ?? 0;
      },
      set [`scroll${edge}`](to: number) {
        move(this, false, { [axis]: to });
      },
      get [`scroll${extent}`]() {
        measured[axis].add(scroller(this));
        if (axis === "top" && this instanceof HTMLTextAreaElement) return heightOfText(this);
        // A scroll area watches its one child, and so knows of growth before any scroll.
        const content = Math.round(knownBox(this.firstElementChild)?.[size] ?? 0);
        return Math.max(positionOf(this)[size] ?? this[`client${extent}`], content);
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
  const whole = element === document.body;
  (whole ? document : element).dispatchEvent(new Event("scroll", { bubbles: whole }));
}

/** This entry's scrolls. As in a browser, one of an element that is not in the document is nothing. */
export function takeScrolls(): Scroll[] | undefined {
  measured.top.clear();
  measured.left.clear();
  if (wanted.length === 0) return undefined;
  return wanted.splice(0).flatMap(([element, scroll]) => {
    const id = element === document.body ? ROOT : idOf(element);
    return id === undefined ? [] : [{ ...scroll, id }];
  });
}
