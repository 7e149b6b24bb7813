// Points and 2D matrices, for SVG, canvas and computed transforms.
import { define } from "./define";

type Six = [a: number, b: number, c: number, d: number, e: number, f: number];
const identity: Six = [1, 0, 0, 1, 0, 0];

function step(name: string, text: string): Six {
  const values = text.match(/-?[\d.]+(e-?\d+)?/g)?.map(Number) ?? [];
  const [x = 0, y] = values;
  const angle = /\drad/.test(text) ? x : /turn/.test(text) ? x * 2 * Math.PI : (x * Math.PI) / 180;
  switch (name) {
    case "matrix": return values.length === 6 ? (values as Six) : identity;
    case "translate": case "translate3d": return [1, 0, 0, 1, x, y ?? 0];
    case "translateX": return [1, 0, 0, 1, x, 0];
    case "translateY": return [1, 0, 0, 1, 0, x];
    case "scale": case "scale3d": return [x, 0, 0, y ?? x, 0, 0];
    case "scaleX": return [x, 0, 0, 1, 0, 0];
    case "scaleY": return [1, 0, 0, x, 0, 0];
    case "rotate": case "rotateZ": return [Math.cos(angle), Math.sin(angle), -Math.sin(angle), Math.cos(angle), 0, 0];
    default: return identity;
  }
}

export class Matrix {
  a: number;
  b: number;
  c: number;
  d: number;
  e: number;
  f: number;

  /** Takes six numbers, or a transform as CSS or SVG writes it. What is not 2D is left out. */
  constructor(from: string | number[] = identity) {
    [this.a, this.b, this.c, this.d, this.e, this.f] = typeof from === "string" ? identity : from;
    if (typeof from !== "string") return;
    for (const [, name, values] of from.matchAll(/(\w+)\(([^)]*)/g)) Object.assign(this, this.multiply(new Matrix(step(name, values))));
  }
  get m41(): number {
    return this.e;
  }
  get m42(): number {
    return this.f;
  }
  multiply(m: Matrix): Matrix {
    const { a, b, c, d, e, f } = this;
    return new Matrix([a * m.a + c * m.b, b * m.a + d * m.b, a * m.c + c * m.d, b * m.c + d * m.d, a * m.e + c * m.f + e, b * m.e + d * m.f + f]);
  }
  inverse(): Matrix {
    const { a, b, c, d, e, f } = this;
    return new Matrix([d, -b, -c, a, c * f - d * e, b * e - a * f].map((value) => value / (a * d - b * c)));
  }
  translate(x = 0, y = 0): Matrix {
    return this.multiply(new Matrix([1, 0, 0, 1, x, y]));
  }
  scale(x = 1, y = x): Matrix {
    return this.multiply(new Matrix([x, 0, 0, y, 0, 0]));
  }
  rotate(degrees = 0): Matrix {
    return this.multiply(new Matrix(`rotate(${degrees})`));
  }
  transformPoint({ x = 0, y = 0 }: DOMPointInit = {}): Point {
    return new Point(x, y).matrixTransform(this);
  }
  toString(): string {
    return `matrix(${[this.a, this.b, this.c, this.d, this.e, this.f].map((value) => Number(value.toFixed(6))).join(", ")})`;
  }
}

export class Point {
  constructor(
    public x = 0,
    public y = 0,
    public z = 0,
    public w = 1,
  ) {}
  matrixTransform({ a, b, c, d, e, f }: Matrix): Point {
    return new Point(a * this.x + c * this.y + e, b * this.x + d * this.y + f);
  }
}

define(globalThis, { DOMMatrix: Matrix, DOMMatrixReadOnly: Matrix, WebKitCSSMatrix: Matrix, DOMPoint: Point, DOMPointReadOnly: Point });
