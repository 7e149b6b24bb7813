// Replaces the kit's guessed sizes by the browser's real ones, where the page has sent them.
import { define } from "../browser/define";
import { viewport } from "../browser/layout";
import { guarded } from "../browser/page";
import { type Box, ROOT } from "./protocol";
import { container, elementOf, idOf } from "./tree";

const known = new WeakMap<Element, Box>();
const observers = new Set<SizeObserver>();
let watched = "";

class SizeObserver {
  /** Each target, and the size last reported for it. */
  readonly targets = new Map<Element, string>();
  private measured = false;

  constructor(private readonly callback: (entries: object[], observer: unknown) => void) {}

  observe(target: Element): void {
    this.targets.set(target, "");
    observers.add(this);
    // With no browser attached, the guess is all that will come.
    requestAnimationFrame(() => this.report());
  }
  unobserve(target: Element): void {
    this.targets.delete(target);
    if (this.targets.size === 0) observers.delete(this);
  }
  disconnect(): void {
    this.targets.clear();
    observers.delete(this);
  }
  /**
   * Chart.js never grows past its container's height, which its own guessed size may have set. So the first
   * real measurement has no height, as in its own first layout, and the page measures again once it has drawn.
   */
  private freesChart(target: Element): boolean {
    if (this.measured || !known.get(target)?.content) return false;
    this.measured = true;
    const isLibrary = String(Reflect.get(this.callback, "fileName")).startsWith("kit-");
    if (!isLibrary || ![...target.children].some((child) => "$chartjs" in child)) return false;
    const after = (frames: number): void => {
      if (frames > 0) return void requestAnimationFrame(() => after(frames - 1));
      if (this.targets.has(target)) this.targets.set(target, (watched = ""));
    };
    after(3);
    return true;
  }
  report(): void {
    const entries = [...this.targets].flatMap(([target, last]) => {
      const { width, height } = target.getBoundingClientRect();
      if (last === `${width} ${height}` && (this.measured || !known.get(target)?.content)) return [];
      this.targets.set(target, `${width} ${height}`);
      const [inlineSize, blockSize] = known.get(target)?.content ?? [width, height];
      const contentRect = new DOMRect(0, 0, inlineSize, this.freesChart(target) ? 0 : blockSize);
      return [{ target, contentRect, borderBoxSize: [{ inlineSize: width, blockSize: height }], contentBoxSize: [{ inlineSize, blockSize }] }];
    });
    if (entries.length > 0) guarded(() => this.callback(entries, this));
  }
}

export function installGeometry(): void {
  const guess = Element.prototype.getBoundingClientRect;
  define(Element.prototype, {
    getBoundingClientRect(): DOMRect {
      const box = known.get(this);
      return box ? DOMRect.fromRect(box) : guess.call(this);
    },
  });
  for (const prefix of ["client", "offset"]) {
    define(Element.prototype, {
      get [prefix + "Width"]() {
        return Math.round(this.getBoundingClientRect().width);
      },
      get [prefix + "Height"]() {
        return Math.round(this.getBoundingClientRect().height);
      },
    });
  }
  // Every element's offsetParent is the body here.
  for (const [edge, axis] of [["Top", "y"], ["Left", "x"]] as const) {
    define(Element.prototype, {
      get [`offset${edge}`]() {
        const box = known.get(this);
        return box ? Math.round(box[axis] + container[`scroll${edge}`]) : 0;
      },
    });
  }
  define(globalThis, { ResizeObserver: SizeObserver });
}

export const knownBox = (element: Element | null): Box | undefined => (element ? known.get(element) : undefined);

export function learn(boxes: Box[]): void {
  for (const box of boxes) {
    const element = elementOf(box.id);
    if (element) known.set(element, box);
    if (box.id !== ROOT || (box.width === viewport.width && box.height === viewport.height)) continue;
    const { width, height } = box;
    Object.assign(viewport, { width, height });
    Object.assign(visualViewport as object, { width, height });
    Object.assign(globalThis, { innerWidth: width, innerHeight: height });
    dispatchEvent(new Event("resize"));
  }
}

export function reportSizes(): void {
  for (const observer of [...observers]) observer.report();
}

/** The elements whose size is followed, if that list has changed. */
export function watchList(): number[] | undefined {
  const ids = new Set<number>();
  for (const { targets } of observers) for (const target of targets.keys()) ids.add(idOf(target) ?? ROOT);
  const last = watched;
  watched = [...ids].join();
  return watched === last ? undefined : [...ids];
}
