// Each canvas's number, size and state, as the page has them.
import { code, MAX_CANVASES } from "./codes";
import operations from "./operations.json";
import { encode, full, numbers, startTape, texts, turnTo } from "./tape";
import { fontOf } from "./text";

const MAX_PIXELS = 32 << 20;
const MAX_SIDE = 8192;

export type Six = [number, number, number, number, number, number];
export const identity: Six = [1, 0, 0, 1, 0, 0];

/** A gradient or a pattern. It is sent whole each time that it is chosen. */
export interface Paint {
  numbers: unknown[];
  texts: string[];
}
export const paints = new WeakMap<object, Paint>();

export const defaults = {
  ...{ fillStyle: "#000", strokeStyle: "#000", font: "10px sans-serif", textAlign: "start", textBaseline: "alphabetic" },
  ...{ lineWidth: 1, lineCap: "butt", lineJoin: "miter", lineDashOffset: 0, miterLimit: 10, globalAlpha: 1, filter: "none" },
  ...{ shadowBlur: 0, shadowColor: "rgba(0, 0, 0, 0)", shadowOffsetX: 0, shadowOffsetY: 0 },
  ...{ globalCompositeOperation: "source-over", imageSmoothingEnabled: true, imageSmoothingQuality: "low" },
  ...{ direction: "ltr", letterSpacing: "0px", wordSpacing: "0px", fontKerning: "auto", textRendering: "auto" },
};

/** A saved state is the prototype of the one that follows it, so that saving copies nothing. */
export interface State extends Record<string, unknown> {
  matrix: Six;
  dashes: number[];
  clipped: boolean;
}
const initial: State = { ...defaults, matrix: identity, dashes: [], clipped: false };

export interface Surface {
  element: HTMLCanvasElement;
  /** 0 while the page has no canvas for it. */
  id: number;
  width: number;
  height: number;
  state: State;
  depth: number;
  /** The last drawings in which it was used, in the tree and sized. */
  usedIn: number;
  shownIn: number;
  sizedIn: number;
  sizeLost?: boolean;
  /** Whether another canvas has drawn it. */
  isSource?: boolean;
  /** Whether the page has been sent the image that it is for, since it was last sized. */
  hasImage?: boolean;
  webgl?: boolean;
  opaque?: boolean;
}

export const recorder = { refuse: (() => {}) as (what: string) => void, drawing: 2 };

const surfaces = new WeakMap<object, Surface>();
const held = new Map<number, Surface>();

/** The context whose commands the tape is taking, and its surface. */
export let current: object | undefined;
export let surface: Surface;

export const knownSurface = (element: object) => surfaces.get(element);

export function surfaceOf(element: HTMLCanvasElement): Surface {
  let s = surfaces.get(element);
  if (s?.id) return s;
  if (s) recorder.refuse("canvas: a picture was dropped to make room for others, past 1,024 canvases or 32 Mi pixels");
  else surfaces.set(element, (s = { element, id: 0, width: 0, height: 0, state: initial, depth: 0, usedIn: 0, shownIn: 0, sizedIn: 0 }));
  resize(s);
  return s;
}

function turn(s: Surface): void {
  [current, surface, s.usedIn] = [undefined, s, recorder.drawing];
  turnTo(s.id);
}

export function use(context: { canvas: HTMLCanvasElement }): void {
  turn(surfaceOf(context.canvas));
  current = context;
}

const areaOf = ({ width, height }: Surface) => (width > MAX_SIDE || height > MAX_SIDE ? 0 : width * height);

/** Nothing says when a canvas is garbage, so those that are out of the tree make room: first the ones that have left it. */
function makeRoom(s: Surface): void {
  let pixels = s.id ? 0 : areaOf(s);
  for (const other of held.values()) pixels += areaOf(other);
  const tight = () => pixels > MAX_PIXELS || (!s.id && held.size === MAX_CANVASES);
  if (!tight()) return;
  const spare = [...held.values()].filter((other) => other !== s && other.shownIn < recorder.drawing - 1 && !other.element.isConnected);
  spare.sort((a, b) => Number(b.shownIn > 0) - Number(a.shownIn > 0) || a.usedIn - b.usedIn);
  for (const other of spare) {
    if (!tight()) return;
    turn(other);
    numbers.push(code.size, 0, 0);
    pixels -= areaOf(other);
    held.delete(other.id);
    other.id = 0;
  }
}

/** Gives the page the element's size, which also clears the canvas and its state. */
export function resize(s: Surface): void {
  Object.assign(s, { width: s.element.width, height: s.element.height, state: Object.create(initial), depth: 0, sizedIn: recorder.drawing });
  makeRoom(s);
  for (let id = 1; !s.id && id <= MAX_CANVASES; id++) if (!held.has(id)) held.set((s.id = id), s);
  turn(s);
  if (!s.id) return recorder.refuse("canvas: canvases past 1,024 are not shown");
  sendSize(s);
}

export function sendSize(s: Surface): void {
  const { width, height } = s;
  [s.sizeLost, s.hasImage] = [full, false];
  numbers.push(code.size, width, height);
  if (s.opaque) numbers.push(code.fillRect, 0, 0, width, height);
  if (!s.webgl) return;
  numbers.push(code.fillStyle, code.fillRect, 0, 0, width, height, code.fillStyle, code.font, code.textAlign, code.textBaseline);
  numbers.push(code.fillText, width / 2, height / 2, width * 0.9);
  texts.push("#8884", "#777", `${Math.round(Math.max(14, Math.min(width, height) / 20))}px sans-serif`, "center", "middle", "WebGL is not shown");
}

/** Records one of the context's properties. */
export function send(name: string, value: unknown): void {
  const paint = paints.get(value as object);
  if (paint) {
    numbers.push(...paint.numbers, name === "fillStyle" ? code.fillPaint : code.strokePaint);
    texts.push(...paint.texts);
  } else if (name === "matrix") numbers.push(code.setTransform, ...(value as Six));
  else if (name === "dashes") numbers.push(code.setLineDash, (value as number[]).length, ...(value as number[]));
  else if (name === "clipped") return;
  else if (operations[code[name]][1] === "n") numbers.push(code[name], value);
  else {
    numbers.push(code[name]);
    texts.push(name === "font" ? (fontOf(value as string)?.css ?? "") : (value as string));
  }
}

/** Sends the state of the surface in hand again, and all that it has saved, but for clips. With `whole`, defaults too. */
export function restate(whole: boolean): void {
  const levels: State[] = [];
  for (let state = surface.state; state !== initial; state = Object.getPrototypeOf(state) as State) levels.unshift(state);
  numbers.push(code.unwind);
  if (whole) levels[0] = { ...initial, ...levels[0] };
  levels.forEach((state, i) => {
    if (i > 0) numbers.push(code.save);
    for (const name of Object.keys(state)) send(name, state[name]);
  });
}

/** Forgets what the surface in hand has saved, and keeps its state. */
export function flatten(): void {
  const state = Object.create(initial) as State;
  for (const name in surface.state) state[name] = surface.state[name];
  Object.assign(surface, { state, depth: 0 });
  restate(true);
}

/** Gives the commands since the last call, or "" if there are none. */
export function takeDrawing(): string {
  const [drawing, taken] = [encode(), recorder.drawing++];
  const lost = full || drawing === undefined;
  current = undefined;
  if (drawing === "" && !lost) return "";
  startTape();
  if (!lost) return drawing ?? "";
  recorder.refuse("canvas: too much was drawn at once, and some or all of it is dropped");
  for (const s of held.values()) {
    if (s.usedIn !== taken) continue;
    turn(s);
    if (s.sizeLost || (s.sizedIn === taken && drawing === undefined)) sendSize(s);
    restate(true);
  }
  return drawing ?? "";
}
