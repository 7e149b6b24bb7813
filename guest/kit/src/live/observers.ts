// ResizeObserver and IntersectionObserver, over the page's layout.
import { clock } from "../browser/clock";
import { define } from "../browser/define";
import { guarded } from "../browser/page";
import { layoutOf, measureAll } from "./measure";
import { ROOT } from "./protocol";
import { idOf } from "./tree";

/** A change of the tree may move anything, so intersections are looked at again, but no more often than this. */
const LOOK_MS = 100;

type Callback = (entries: object[], observer: unknown) => void;

const observers = new Set<Observer>();
let framed = false;
let lookAt = 0;
let watched = "";

abstract class Observer {
  /** Each target, and the state last reported for it. */
  readonly targets = new Map<Element, string>();

  constructor(private readonly callback: Callback) {}

  /** A target's entry, and a state that differs whenever that is to be reported. */
  protected abstract look(target: Element): [state: string, entry: object];

  observe(target: Element): void {
    if (!(target instanceof Element)) throw new TypeError("Failed to execute 'observe': parameter 1 is not of type 'Element'.");
    this.targets.set(target, "");
    observers.add(this);
    reportIn(0);
  }
  unobserve(target: Element): void {
    this.targets.delete(target);
    if (this.targets.size === 0) observers.delete(this);
  }
  disconnect(): void {
    this.targets.clear();
    observers.delete(this);
  }
  takeRecords(): object[] {
    return [];
  }
  report(): void {
    const entries = [...this.targets].flatMap(([target, last]) => {
      const [state, entry] = this.look(target);
      this.targets.set(target, state);
      return state === last ? [] : [entry];
    });
    if (entries.length > 0) guarded(() => this.callback(entries, this));
  }
}

class SizeObserver extends Observer {
  protected look(target: Element): [string, object] {
    const { offsetWidth, offsetHeight } = target as HTMLElement;
    const [inlineSize, blockSize] = layoutOf(target)?.content ?? [offsetWidth, offsetHeight];
    const sizes = { borderBoxSize: [{ inlineSize: offsetWidth, blockSize: offsetHeight }], contentBoxSize: [{ inlineSize, blockSize }] };
    return [`${inlineSize} ${blockSize}`, { target, contentRect: new DOMRect(0, 0, inlineSize, blockSize), ...sizes }];
  }
}

class ViewObserver extends Observer {
  readonly root: Element | null;
  readonly rootMargin: string;
  readonly thresholds: number[];

  constructor(callback: Callback, { root, rootMargin, threshold }: IntersectionObserverInit = {}) {
    super(callback);
    this.root = root instanceof Element ? root : null;
    this.rootMargin = rootMargin?.trim() || "0px";
    this.thresholds = [threshold ?? 0].flat().sort((a, b) => a - b);
  }

  private bounds(): DOMRect {
    const { x, y, width, height } = this.root?.getBoundingClientRect() ?? new DOMRect(0, 0, innerWidth, innerHeight);
    const [first, second = first, third = first, fourth = second] = this.rootMargin.split(/\s+/);
    const [top, right, bottom, left] = [first, second, third, fourth].map((text, i) => (parseFloat(text) || 0) * (text.endsWith("%") ? (i % 2 ? width : height) / 100 : 1));
    return new DOMRect(x - left, y - top, width + left + right, height + top + bottom);
  }

  protected look(target: Element): [string, object] {
    const [rect, rootBounds, layout] = [target.getBoundingClientRect(), this.bounds(), layoutOf(target)];
    // A root's own clipping would undo its margin.
    const seen = layout?.seen && !this.root ? new DOMRect(...layout.seen) : rect;
    const [x, y] = [Math.max(seen.left, rootBounds.left), Math.max(seen.top, rootBounds.top)];
    const [width, height] = [Math.min(seen.right, rootBounds.right) - x, Math.min(seen.bottom, rootBounds.bottom) - y];
    const meets = (!layout || !!layout.seen) && width >= 0 && height >= 0;
    const area = rect.width * rect.height;
    const intersectionRatio = !meets ? 0 : area > 0 ? Math.round((1e4 * width * height) / area) / 1e4 : 1;
    const passed = meets ? this.thresholds.filter((threshold) => intersectionRatio >= threshold).length : 0;
    const intersectionRect = meets ? new DOMRect(x, y, width, height) : new DOMRect();
    return [`${passed}`, { target, time: performance.now(), isIntersecting: passed > 0, intersectionRatio, intersectionRect, boundingClientRect: rect, rootBounds }];
  }
}

export function reportAll(): void {
  measureAll([...observers].flatMap(({ targets }) => [...targets.keys()]));
  for (const observer of [...observers]) observer.report();
}

function reportIn(ms: number): void {
  lookAt = framed ? Math.min(lookAt, clock.now + ms) : clock.now + ms;
  if (framed) return;
  framed = true;
  requestAnimationFrame(function frame() {
    if (clock.now < lookAt) return void requestAnimationFrame(frame);
    framed = false;
    reportAll();
  });
}

/** Hears of a scroll, or with `soon` of a change of the tree. */
export function moved(soon = false): void {
  for (const observer of observers) if (observer instanceof ViewObserver) return reportIn(soon ? LOOK_MS : 0);
}

/** With no page, the kit's own stay: they report a guess once, and see everything. */
export function installObservers(): void {
  define(globalThis, { ResizeObserver: SizeObserver, IntersectionObserver: ViewObserver });
}

/** The elements whose size is followed, if that list has changed. */
export function watchList(): number[] | undefined {
  const ids = new Set<number>();
  for (const observer of observers) if (observer instanceof SizeObserver) for (const target of observer.targets.keys()) ids.add(idOf(target) ?? ROOT);
  const last = watched;
  watched = [...ids].join();
  return watched === last ? undefined : [...ids];
}
