// The segments of a path, for a context and for a Path2D.
import { define, defineClasses } from "../browser/define";
import { code } from "./codes";
import { current, identity, recorder, type Six, use } from "./surfaces";
import { numbers, texts } from "./tape";

const { closePath, moveTo, lineTo, quadraticCurveTo, bezierCurveTo, arcTo, arc, ellipse, rect, roundRect } = code;

type Pen = CanvasRenderingContext2D;
type Radius = number | DOMPointInit;
type N = number;

export function sixOf(m: DOMMatrix2DInit = {}): Six {
  return [m.a ?? m.m11 ?? 1, m.b ?? m.m12 ?? 0, m.c ?? m.m21 ?? 0, m.d ?? m.m22 ?? 1, m.e ?? m.m41 ?? 0, m.f ?? m.m42 ?? 0];
}

/** The two radii of each corner, clockwise from the top left. */
function corners(given: Radius | Radius[] = 0): N[] {
  const [a, b = a, c = a, d = b] = Array.isArray(given) ? given : [given];
  return [a, b, c, d].flatMap((radius) => (typeof radius === "object" && radius ? [radius.x ?? 0, radius.y ?? 0] : [radius, radius]));
}

/** A Path2D's own commands. */
const paths = new WeakMap<object, { numbers: unknown[]; texts: string[]; depth: number }>();

/** Records a Path2D, if this is one. */
export function sendPath(given: unknown): boolean {
  const path = paths.get(given as object);
  if (!path) return false;
  numbers.push(code.openPath, ...identity);
  append(numbers, path.numbers);
  append(texts, path.texts);
  return true;
}

/** A call takes only so many arguments. */
function append<T>(list: T[], more: T[]): void {
  for (let at = 0, end = more.length; at < end; at += 10_000) list.push(...more.slice(at, Math.min(at + 10_000, end)));
}

export function installPaths(): void {
  // The stand-ins throw what a browser throws for a negative radius.
  const { arc: checkArc, arcTo: checkArcTo, ellipse: checkEllipse } = CanvasRenderingContext2D.prototype;

  // Each is written out: a wrapper that took any arguments would double the cost of a frame.
  define(CanvasRenderingContext2D.prototype, {
    closePath(this: Pen) {
      if (this !== current) use(this);
      numbers.push(closePath);
    },
    moveTo(this: Pen, x: N, y: N) {
      if (this !== current) use(this);
      numbers.push(moveTo, x, y);
    },
    lineTo(this: Pen, x: N, y: N) {
      if (this !== current) use(this);
      numbers.push(lineTo, x, y);
    },
    quadraticCurveTo(this: Pen, a: N, b: N, x: N, y: N) {
      if (this !== current) use(this);
      numbers.push(quadraticCurveTo, a, b, x, y);
    },
    bezierCurveTo(this: Pen, a: N, b: N, c: N, d: N, x: N, y: N) {
      if (this !== current) use(this);
      numbers.push(bezierCurveTo, a, b, c, d, x, y);
    },
    arcTo(this: Pen, a: N, b: N, x: N, y: N, radius: N) {
      if (radius < 0) return checkArcTo(a, b, x, y, radius);
      if (this !== current) use(this);
      numbers.push(arcTo, a, b, x, y, radius);
    },
    arc(this: Pen, x: N, y: N, radius: N, from: N, to: N, backwards?: boolean) {
      if (radius < 0) return checkArc(x, y, radius, from, to);
      if (this !== current) use(this);
      numbers.push(arc, x, y, radius, from, to, backwards ? 1 : 0);
    },
    ellipse(this: Pen, x: N, y: N, rx: N, ry: N, turn: N, from: N, to: N, backwards?: boolean) {
      if (rx < 0 || ry < 0) return checkEllipse(x, y, rx, ry, turn, from, to);
      if (this !== current) use(this);
      numbers.push(ellipse, x, y, rx, ry, turn, from, to, backwards ? 1 : 0);
    },
    rect(this: Pen, x: N, y: N, width: N, height: N) {
      if (this !== current) use(this);
      numbers.push(rect, x, y, width, height);
    },
    roundRect(this: Pen, x: N, y: N, width: N, height: N, radii?: Radius | Radius[]) {
      if (this !== current) use(this);
      numbers.push(roundRect, x, y, width, height, ...corners(radii));
    },
  });

  class Path {
    #own = { numbers: [] as unknown[], texts: [] as string[], depth: 1 };

    constructor(from?: unknown) {
      const other = paths.get(from as object);
      if (other) this.#own = { numbers: [...other.numbers], texts: [...other.texts], depth: other.depth };
      else if (from !== undefined) this.#own = { numbers: [code.svgPath], texts: [String(from)], depth: 1 };
      paths.set(this, this.#own);
    }
    addPath(given: object, transform?: DOMMatrix2DInit): void {
      const [own, other, matrix] = [this.#own, paths.get(given), sixOf(transform ?? {})];
      if (!other || !matrix.every(Number.isFinite)) return;
      if (other.depth >= 8) return recorder.refuse("canvas: addPath is more than 8 deep");
      own.numbers = own.numbers.concat([code.openPath], matrix, other.numbers, [code.endPath]);
      append(own.texts, other.texts);
      own.depth = Math.max(own.depth, other.depth + 1);
    }
    closePath(): void {
      this.#own.numbers.push(closePath);
    }
    moveTo(x: N, y: N): void {
      this.#own.numbers.push(moveTo, x, y);
    }
    lineTo(x: N, y: N): void {
      this.#own.numbers.push(lineTo, x, y);
    }
    quadraticCurveTo(a: N, b: N, x: N, y: N): void {
      this.#own.numbers.push(quadraticCurveTo, a, b, x, y);
    }
    bezierCurveTo(a: N, b: N, c: N, d: N, x: N, y: N): void {
      this.#own.numbers.push(bezierCurveTo, a, b, c, d, x, y);
    }
    arcTo(a: N, b: N, x: N, y: N, radius: N): void {
      this.#own.numbers.push(arcTo, a, b, x, y, radius);
    }
    arc(x: N, y: N, radius: N, from: N, to: N, backwards?: boolean): void {
      this.#own.numbers.push(arc, x, y, radius, from, to, backwards ? 1 : 0);
    }
    ellipse(x: N, y: N, rx: N, ry: N, turn: N, from: N, to: N, backwards?: boolean): void {
      this.#own.numbers.push(ellipse, x, y, rx, ry, turn, from, to, backwards ? 1 : 0);
    }
    rect(x: N, y: N, width: N, height: N): void {
      this.#own.numbers.push(rect, x, y, width, height);
    }
    roundRect(x: N, y: N, width: N, height: N, radii?: Radius | Radius[]): void {
      this.#own.numbers.push(roundRect, x, y, width, height, ...corners(radii));
    }
  }
  defineClasses({ Path2D: Path });
}
