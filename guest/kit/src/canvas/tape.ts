// The commands that wait to be sent. Recording one is a push on a plain array, since the interpreter does nothing
// quicker; the engine turns them into bytes all at once, and the supervisor drops a call whose number is not finite.
import { native, NativeEncoding } from "../../../core/native";
import { code } from "./codes";

const MAX_NUMBERS = 400_000;
const MAX_TEXTS = 100_000;

/** Commands in a row for one canvas. */
interface Stretch {
  canvas: number;
  numbers: unknown[];
  texts: string[];
  pixels: Uint8ClampedArray[];
  /** What its text and pixels count for, in numbers. */
  weight: number;
}

const blank = (canvas: number): Stretch => ({ canvas, numbers: [code.use, canvas], texts: [], pixels: [], weight: 0 });
const sizeOf = (stretch: Stretch) => stretch.numbers.length + stretch.weight;

let stretches: Stretch[] = [];
let last = blank(0);
let maxBytes = 0;
/** How many numbers the drawing has room for, `last` aside. */
let left = 0;

export let numbers = last.numbers;
export let texts = last.texts;
/** The length of `numbers` at which the drawing is full. */
export let room = 0;
/** Whether commands have been lost since the last drawing was taken. */
export let full = false;

/** Starts anew, for drawings of at most that many bytes. */
export function startTape(bytes = maxBytes): void {
  // A number is four bytes, and comes with about as much of colours.
  [maxBytes, stretches, last, left, full] = [bytes, [], blank(0), bytes / 10, false];
}

/** Makes the commands that follow those of a canvas. */
export function turnTo(canvas: number): void {
  left -= sizeOf(last);
  full ||= left < 0;
  last = blank(canvas);
  if (!full) stretches.push(last);
  ({ numbers, texts } = last);
  room = full ? 10_000 : left;
}

/** Throws away the commands that follow. */
export function overflow(): void {
  full = true;
  turnTo(last.canvas);
}

/** Counts text or pixels, if there is room for them. */
export function fits(bytes: number): boolean {
  const weight = bytes / 8;
  if (numbers.length + weight > room) return false;
  last.weight += weight;
  room -= weight;
  return true;
}

export function addPixels(pixels: Uint8ClampedArray): void {
  last.pixels.push(pixels);
}

/** Forgets the commands of the canvas in hand. */
export function forget(): void {
  const { canvas } = last;
  turnTo(canvas);
  for (const stretch of stretches) if (stretch.canvas === canvas && stretch !== last) left += sizeOf(stretch);
  stretches = stretches.filter((stretch) => stretch.canvas !== canvas || stretch === last);
  room = left;
}

/** Gives the drawing: "" if there is none, and undefined if it is too large or has what is no number. */
export function encode(): string | undefined {
  if (stretches.length === 0) return "";
  const allTexts = stretches.length === 1 ? stretches[0].texts : stretches.flatMap((stretch) => stretch.texts);
  const json = native.toBytes(JSON.stringify(allTexts), NativeEncoding.utf8);
  const pictures = stretches.flatMap((stretch) => stretch.pixels);
  const count = stretches.reduce((sum, stretch) => sum + stretch.numbers.length, 0);
  const size = pictures.reduce((sum, pixels) => sum + pixels.length, 8 + 4 * count + json.length);
  if (size > maxBytes || count > MAX_NUMBERS || allTexts.length > MAX_TEXTS) return undefined;

  const bytes = new Uint8Array(size);
  new Uint32Array(bytes.buffer, 0, 2).set([count, json.length]);
  const floats = new Float32Array(bytes.buffer, 8, count);
  let at = 0;
  try {
    for (const stretch of stretches) {
      floats.set(stretch.numbers as number[], at);
      at += stretch.numbers.length;
    }
  } catch {
    return undefined;
  }
  at = 8 + 4 * count;
  for (const part of [json, ...pictures]) {
    bytes.set(part, at);
    at += part.length;
  }
  return (bytes as unknown as { toBase64(): string }).toBase64();
}
