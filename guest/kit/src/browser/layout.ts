// Sizes without a layout engine. They are guesses, there so that charts and other measuring code have room to draw.
import { define, noop } from "./define";
import { Matrix, Point } from "./matrix";
import { isDisplayed, specified } from "./style";
import { matchesMedia, viewport } from "./viewport";

export { viewport };

/** The height of a box that nothing gives a height. */
const fallbackHeight = 320;
const textTags = new Set(["span", "a", "b", "i", "em", "strong", "label", "button", "li", "text", "tspan"]);
const sizeClass = { width: /(?:^| )(?:w|size)-(?:(\d+)|\[(\d+)px\])(?: |$)/, height: /(?:^| )(?:h|size)-(?:(\d+)|\[(\d+)px\])(?: |$)/ };

type Axis = "width" | "height";

/** The size that an element's style, attribute or Tailwind class states. */
function stated(element: Element, axis: Axis): number | undefined {
  const value = specified(element, axis) || element.getAttribute(axis);
  if (value && /^[\d.]+[dsl]?v[wh]$/.test(value)) return (parseFloat(value) * viewport[value.endsWith("w") ? "width" : "height"]) / 100;
  if (value && /^[\d.]+(px)?$/.test(value)) return parseFloat(value);
  const match = sizeClass[axis].exec(element.className);
  return match ? (match[1] ? Number(match[1]) * 4 : Number(match[2])) : undefined;
}

function size(element: Element, axis: Axis): number {
  if (textTags.has(element.localName)) {
    return stated(element, axis) ?? (axis === "height" ? 16 : Math.min((element.textContent ?? "").length * 7, viewport.width));
  }
  if (element === document.documentElement || element === document.body) return viewport[axis];
  // Until a style sizes it, a canvas is as large as its picture.
  if (element.localName === "canvas" && !specified(element, axis) && !/\b[wh]-/.test(element.className)) return (element as HTMLCanvasElement)[axis];
  // What floats, such as a chart's legend or tooltip, takes the room of its content and not of its parent.
  if (/position: (absolute|fixed)/.test(element.getAttribute("style") ?? "") && (element as HTMLElement).style[axis] !== "100%") {
    return stated(element, axis) ?? (axis === "height" ? 24 : 120);
  }
  for (let box: Element | null = element; box; box = box.parentElement) {
    const length = stated(box, axis);
    if (length) return length;
  }
  return axis === "height" ? fallbackHeight : viewport.width - (viewport.width < 768 ? 32 : 224);
}

class Rect {
  constructor(
    public x = 0,
    public y = 0,
    public width = 0,
    public height = 0,
  ) {}
  static fromRect({ x, y, width, height }: DOMRectInit = {}) {
    return new Rect(x, y, width, height);
  }
  get left() {
    return this.x;
  }
  get top() {
    return this.y;
  }
  get right() {
    return this.x + this.width;
  }
  get bottom() {
    return this.y + this.height;
  }
  toJSON() {
    return { ...this };
  }
}

const isShown = (element: Element | null): boolean => !element || (isDisplayed(element) && isShown(element.parentElement));

const measure = (element: Element) => new Rect(0, 0, size(element, "width"), size(element, "height"));

for (const prefix of ["client", "offset", "scroll"]) {
  define(Element.prototype, {
    get [prefix + "Width"]() {
      return size(this, "width");
    },
    get [prefix + "Height"]() {
      return size(this, "height");
    },
    [prefix + "Left"]: 0,
    [prefix + "Top"]: 0,
  });
}

define(Element.prototype, {
  getBoundingClientRect() {
    return measure(this);
  },
  getClientRects() {
    return [measure(this)];
  },
  get offsetParent() {
    return this === document.body || !this.isConnected ? null : document.body;
  },
  checkVisibility(): boolean {
    return this.isConnected && isShown(this);
  },
  scroll: noop,
  scrollTo: noop,
  scrollBy: noop,
  scrollIntoView: noop,
  setPointerCapture: noop,
  releasePointerCapture: noop,
  hasPointerCapture: () => false,
  getAnimations: () => [],
  assignedSlot: null,
});

const numbers = (text: string) => text.match(/-?[\d.]+(e-?\d+)?/g)?.map(Number) ?? [];

/** The lengths of SVG shapes that scripts read as objects, as in circle.r.baseVal.value. */
for (const name of ["x", "y", "cx", "cy", "r", "rx", "ry", "x1", "y1", "x2", "y2"]) {
  define(SVGElement.prototype, {
    get [name]() {
      const length = { value: parseFloat(this.getAttribute(name) ?? "") || 0 };
      return { baseVal: length, animVal: length };
    },
    set [name](value: unknown) {
      define(this, { [name]: value });
    },
  });
}

define(SVGElement.prototype, {
  getBBox() {
    return measure(this);
  },
  getComputedTextLength() {
    return size(this, "width");
  },
  // D3 reads these two sizes to zoom, and the transform to animate it.
  get width() {
    return { baseVal: { value: size(this, "width") } };
  },
  get height() {
    return { baseVal: { value: size(this, "height") } };
  },
  get viewBox() {
    return { baseVal: new Rect(...numbers(this.getAttribute("viewBox") ?? "")) };
  },
  get transform() {
    return { baseVal: { consolidate: () => ({ matrix: new Matrix(this.getAttribute("transform") ?? "") }) } };
  },
  getTotalLength: () => 100,
  getPointAtLength: () => new Point(),
  getSubStringLength: (_from: number, count: number) => count * 7,
  createSVGRect: () => ({ x: 0, y: 0, width: 0, height: 0 }),
  createSVGPoint: () => new Point(),
  createSVGMatrix: () => new Matrix(),
  getCTM: () => new Matrix(),
  getScreenCTM: () => new Matrix(),
  ...{ beginElement: noop, endElement: noop, pauseAnimations: noop, unpauseAnimations: noop },
});

/** An observer that reports each target once, in the next frame, as a browser does when observing starts. */
function observer(entryOf: (target: Element) => object) {
  return class {
    #targets = new Set<Element>();
    #fresh: Element[] = [];
    #callback: (entries: object[], observer: unknown) => void;

    constructor(callback: (entries: object[], observer: unknown) => void) {
      this.#callback = callback;
    }
    observe(target: Element): void {
      if (!(target instanceof Element)) throw new TypeError("Failed to execute 'observe': parameter 1 is not of type 'Element'.");
      this.#targets.add(target);
      if (this.#fresh.push(target) > 1) return;
      requestAnimationFrame(() => {
        const entries = this.#fresh.splice(0).filter((t) => this.#targets.has(t)).map(entryOf);
        if (entries.length > 0) this.#callback(entries, this);
      });
    }
    unobserve(target: Element): void {
      this.#targets.delete(target);
    }
    disconnect(): void {
      this.#targets.clear();
    }
    takeRecords() {
      return [];
    }
  };
}

define(globalThis, {
  DOMRect: Rect,
  DOMRectReadOnly: Rect,
  ResizeObserver: observer((target) => {
    const contentRect = measure(target);
    const box = [{ inlineSize: contentRect.width, blockSize: contentRect.height }];
    return { target, contentRect, borderBoxSize: box, contentBoxSize: box, devicePixelContentBoxSize: box };
  }),
  IntersectionObserver: observer((target) => {
    const rect = measure(target);
    const time = performance.now();
    return { target, time, isIntersecting: true, intersectionRatio: 1, boundingClientRect: rect, intersectionRect: rect, rootBounds: rect };
  }),
  matchMedia: (media: string) =>
    Object.assign(new EventTarget(), { media, matches: matchesMedia(String(media)), onchange: null, addListener: noop, removeListener: noop }),
  innerWidth: viewport.width,
  innerHeight: viewport.height,
  outerWidth: viewport.width,
  outerHeight: viewport.height,
  devicePixelRatio: 1,
  screen: { ...viewport, availWidth: viewport.width, availHeight: viewport.height, colorDepth: 24, pixelDepth: 24 },
  visualViewport: Object.assign(new EventTarget(), viewport, { scale: 1, offsetLeft: 0, offsetTop: 0 }),
  ...{ scrollX: 0, scrollY: 0, pageXOffset: 0, pageYOffset: 0, screenX: 0, screenY: 0 },
  ...{ scroll: noop, scrollTo: noop, scrollBy: noop },
});
