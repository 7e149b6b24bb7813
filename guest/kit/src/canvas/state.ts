// A context's properties, transform and saved states.
import { define } from "../browser/define";
import { Matrix } from "../browser/matrix";
import { code } from "./codes";
import { sixOf } from "./paths";
import { current, defaults, flatten, identity, paints, recorder, resize, send, type Six, type State, surface, use } from "./surfaces";
import { numbers, texts } from "./tape";
import { type Font, fontOf, measure } from "./text";

const MAX_DEPTH = 256;
const MAX_DASHES = 32;
const { save, restore, translate, scale, rotate } = code;

type Pen = CanvasRenderingContext2D;
type N = number;

export function stateOf(pen: Pen): State {
  if (pen !== current) use(pen);
  return surface.state;
}

/** A browser ignores any other value of these. */
const accepts: Record<string, (n: N) => boolean> = {
  globalAlpha: (n) => n >= 0 && n <= 1,
  lineWidth: (n) => n > 0,
  miterLimit: (n) => n > 0,
  shadowBlur: (n) => n >= 0,
};

function setterOf(name: string, initial: unknown): (this: Pen, value: unknown) => void {
  const [operation, accept] = [code[name], accepts[name]];
  if (typeof initial === "number") {
    return function (given) {
      const value = +(given as N);
      if (this !== current) use(this);
      if (value === surface.state[name] || value - value !== 0 || (accept && !accept(value))) return;
      numbers.push(operation, (surface.state[name] = value));
    };
  }
  if (name === "fillStyle" || name === "strokeStyle") {
    return function (value) {
      if (this !== current) use(this);
      if (typeof value === "string") {
        if (value === surface.state[name]) return;
        numbers.push(operation);
        texts.push((surface.state[name] = value));
      } else if (value !== undefined && value !== null) {
        // A colour may be an object that prints as one.
        const style = paints.has(value) ? value : String(value);
        send(name, (stateOf(this)[name] = style));
      }
    };
  }
  return function (given) {
    const value = typeof initial === "boolean" ? Boolean(given) : String(given);
    const state = stateOf(this);
    if (value === state[name] || (typeof value === "string" && (given === undefined || given === null || value === ""))) return;
    if (name === "font" && !fontOf(value as string)) return recorder.refuse(`canvas: font takes a size and a family, not "${value}"`);
    send(name, (state[name] = value));
  };
}

export function installState(): void {
  const { prototype } = CanvasRenderingContext2D;
  for (const [name, initial] of Object.entries(defaults)) {
    // The stand-in reads a colour back as a browser does.
    const { get: read, set: write } = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
    function get(this: Pen): unknown {
      const [value, holder] = [stateOf(this)[name], {}];
      write?.call(holder, value);
      return read ? read.call(holder) : value;
    }
    Object.defineProperty(prototype, name, { get, set: setterOf(name, initial), configurable: true, enumerable: false });
  }

  function setTransform(pen: Pen, matrix: Six): void {
    if (matrix.every(Number.isFinite)) send("matrix", (stateOf(pen).matrix = matrix));
  }

  define(prototype, {
    save(this: Pen) {
      if (this !== current) use(this);
      if (surface.depth === MAX_DEPTH) {
        recorder.refuse("canvas: save is more than 256 deep, and the older states are dropped: is a restore missing?");
        flatten();
      }
      surface.depth++;
      surface.state = Object.create(surface.state) as State;
      numbers.push(save);
    },
    restore(this: Pen) {
      if (this !== current) use(this);
      if (surface.depth === 0) return;
      surface.depth--;
      surface.state = Object.getPrototypeOf(surface.state) as State;
      numbers.push(restore);
    },
    reset(this: Pen) {
      use(this);
      resize(surface);
    },
    translate(this: Pen, x: N, y: N) {
      if (this !== current) use(this);
      if (x - x + (y - y) !== 0) return;
      const m = surface.state.matrix;
      surface.state.matrix = [m[0], m[1], m[2], m[3], m[0] * x + m[2] * y + m[4], m[1] * x + m[3] * y + m[5]];
      numbers.push(translate, x, y);
    },
    scale(this: Pen, x: N, y: N) {
      if (this !== current) use(this);
      if (x - x + (y - y) !== 0) return;
      const m = surface.state.matrix;
      surface.state.matrix = [m[0] * x, m[1] * x, m[2] * y, m[3] * y, m[4], m[5]];
      numbers.push(scale, x, y);
    },
    rotate(this: Pen, angle: N) {
      if (this !== current) use(this);
      if (angle - angle !== 0) return;
      const m = surface.state.matrix;
      const sin = Math.sin(angle);
      const cos = Math.cos(angle);
      surface.state.matrix = [m[0] * cos + m[2] * sin, m[1] * cos + m[3] * sin, m[2] * cos - m[0] * sin, m[3] * cos - m[1] * sin, m[4], m[5]];
      // An angle made of the time of day is too large for a float32 to tell its frames apart.
      numbers.push(rotate, angle % (2 * Math.PI));
    },
    transform(this: Pen, a: N, b: N, c: N, d: N, e: N, f: N) {
      setTransform(this, sixOf(new Matrix(stateOf(this).matrix).multiply(new Matrix([a, b, c, d, e, f]))));
    },
    setTransform(this: Pen, a?: N | DOMMatrix2DInit, b?: N, c?: N, d?: N, e?: N, f?: N) {
      setTransform(this, b === undefined ? sixOf((a ?? {}) as DOMMatrix2DInit) : ([a, b, c, d, e, f].map(Number) as Six));
    },
    resetTransform(this: Pen) {
      setTransform(this, identity);
    },
    getTransform(this: Pen) {
      return new Matrix(stateOf(this).matrix);
    },
    setLineDash(this: Pen, given: Iterable<N>) {
      const dashes = Array.from(given ?? [], Number);
      if (!dashes.every((dash) => dash >= 0 && dash < Infinity)) return;
      if (dashes.length > MAX_DASHES) return recorder.refuse("canvas: setLineDash takes at most 32 lengths");
      const state = stateOf(this);
      if (dashes.length + state.dashes.length > 0) send("dashes", (state.dashes = dashes));
    },
    getLineDash(this: Pen) {
      const { dashes } = stateOf(this);
      return dashes.length % 2 ? [...dashes, ...dashes] : [...dashes];
    },
    measureText(this: Pen, text: unknown) {
      const state = stateOf(this);
      return measure(String(text), fontOf(state.font as string) as Font, state);
    },
  });
}
