// What puts pixels on a canvas: shapes, text, pictures, gradients and patterns.
import { define } from "../browser/define";
import { code } from "./codes";
import { canvasOfImage } from "./images";
import { sendPath, sixOf } from "./paths";
import { stateOf } from "./state";
import { current, identity, knownSurface, paints, recorder, send, surface, surfaceOf, use } from "./surfaces";
import { addPixels, fits, numbers, overflow, room, texts } from "./tape";

const { beginPath, fill, stroke, clip, clearRect, fillRect, strokeRect, drawImage } = code;

type Pen = CanvasRenderingContext2D;
type N = number;

/** The canvas that holds each ImageBitmap's picture. */
const bitmaps = new WeakMap<object, HTMLCanvasElement>();

function canvasOf(source: unknown, method: string): HTMLCanvasElement | undefined {
  const isImage = source instanceof HTMLImageElement;
  const canvas = isImage ? canvasOfImage(source) : source instanceof HTMLCanvasElement ? source : bitmaps.get(source as object);
  if (isImage && !canvas) return undefined;
  if (!canvas || knownSurface(canvas)?.webgl) return void recorder.refuse(`canvas: ${method} takes a 2D canvas or an image: videos, Blobs and WebGL are not drawn`);
  const from = surfaceOf(canvas);
  from.isSource = true;
  from.usedIn = recorder.drawing;
  return canvas;
}

/** A picture as it is now. */
function copyOf(source: unknown, method: string): HTMLCanvasElement | undefined {
  const from = source instanceof ImageData ? source : canvasOf(source, method);
  // An image's canvas never changes.
  if (!from || source instanceof HTMLImageElement) return from as HTMLCanvasElement | undefined;
  const copy = Object.assign(document.createElement("canvas"), { width: from.width, height: from.height });
  if (from instanceof ImageData) copy.getContext("2d")?.putImageData(from, 0, 0);
  else copy.getContext("2d")?.drawImage(from, 0, 0);
  return copy;
}

export function bitmapOf(source: { width?: N; height?: N }): object {
  const copy = copyOf(source, "createImageBitmap");
  const { width = 1, height = 1 } = copy ?? source;
  const bitmap = { width, height, close() {} };
  if (copy) bitmaps.set(bitmap, copy);
  return bitmap;
}

function writer(operation: N) {
  return function (this: Pen, given: unknown, x: N, y: N, maxWidth?: N) {
    const text = String(given);
    if (this !== current) use(this);
    if (!fits(text.length)) return overflow();
    numbers.push(operation, x, y, maxWidth === undefined ? -1 : Math.max(maxWidth, 0));
    texts.push(text);
  };
}

function installPaints(): void {
  const { prototype } = CanvasRenderingContext2D;
  const makers = new WeakMap<object, Pen>();
  /** A gradient may get its stops after it was chosen. */
  function changed(paint: object): void {
    const pen = makers.get(paint);
    if (pen) for (const name of ["fillStyle", "strokeStyle"]) if (stateOf(pen)[name] === paint) send(name, paint);
  }
  for (const [name, count] of [["createLinearGradient", 4], ["createRadialGradient", 6], ["createConicGradient", 3]] as const) {
    const make = prototype[name] as (...args: N[]) => CanvasGradient;
    define(prototype, {
      [name](this: Pen, ...args: N[]) {
        const gradient = make(...args);
        paints.set(gradient, { numbers: [code[name], ...[...args, 0, 0, 0, 0, 0, 0].slice(0, count)], texts: [] });
        makers.set(gradient, this);
        return gradient;
      },
    });
  }
  const { addColorStop } = CanvasGradient.prototype;
  define(CanvasGradient.prototype, {
    addColorStop(this: CanvasGradient, offset: N, color: string) {
      addColorStop(offset, color);
      const [paint, text] = [paints.get(this), String(color)];
      paint?.numbers.push(code.addColorStop, offset);
      paint?.texts.push(text);
      changed(this);
    },
  });
  const { createPattern } = prototype;
  define(prototype, {
    createPattern(this: Pen, source: CanvasImageSource, repeat: string | null) {
      const [pattern, copy] = [createPattern(source, repeat) as CanvasPattern, copyOf(source, "createPattern")];
      if (copy) canvasOf(copy, "createPattern");
      paints.set(pattern, { numbers: [code.createPattern, copy ? surfaceOf(copy).id : 0, ...identity], texts: [String(repeat || "repeat")] });
      makers.set(pattern, this);
      return pattern;
    },
  });
  define(CanvasPattern.prototype, {
    setTransform(this: CanvasPattern, matrix?: DOMMatrix2DInit) {
      paints.get(this)?.numbers.splice(2, 6, ...sixOf(matrix ?? {}));
      changed(this);
    },
  });
}

/** The part of an image that putImageData's last four arguments name. */
function crop({ data, width, height }: ImageData, [x = 0, y = 0, w = width, h = height]: N[]) {
  const span = (at: N, size: N, most: N) => [at, at + size].map((edge) => Math.min(Math.max(edge | 0, 0), most)).sort((a, b) => a - b);
  const [[left, right], [top, bottom]] = [span(+x, +w, width), span(+y, +h, height)];
  const pixels = new Uint8ClampedArray(4 * (right - left) * (bottom - top));
  if (right - left === width) pixels.set(data.subarray(4 * top * width, 4 * bottom * width));
  else for (let row = top; row < bottom; row++) pixels.set(data.subarray(4 * (row * width + left), 4 * (row * width + right)), 4 * (row - top) * (right - left));
  return { pixels, left, top, width: right - left, height: bottom - top };
}

export function installPaint(): void {
  installPaints();
  const checkSource = CanvasRenderingContext2D.prototype.drawImage;
  define(CanvasRenderingContext2D.prototype, {
    beginPath(this: Pen) {
      if (this !== current) use(this);
      numbers.push(beginPath);
    },
    fill(this: Pen, first?: unknown, rule?: unknown) {
      if (this !== current) use(this);
      if (numbers.length > room) overflow();
      numbers.push(fill, first !== undefined && (sendPath(first) ? rule : first) === "evenodd" ? 1 : 0);
    },
    stroke(this: Pen, path?: unknown) {
      if (this !== current) use(this);
      if (numbers.length > room) overflow();
      if (path !== undefined) sendPath(path);
      numbers.push(stroke);
    },
    clip(this: Pen, first?: unknown, rule?: unknown) {
      stateOf(this).clipped = true;
      numbers.push(clip, (sendPath(first) ? rule : first) === "evenodd" ? 1 : 0);
    },
    clearRect(this: Pen, x: N, y: N, width: N, height: N) {
      if (this !== current) use(this);
      if (numbers.length > room) overflow();
      if (!surface.opaque) return void numbers.push(clearRect, x, y, width, height);
      numbers.push(code.save, code.globalAlpha, 1, code.fillStyle, fillRect, x, y, width, height, code.restore);
      texts.push("#000");
    },
    fillRect(this: Pen, x: N, y: N, width: N, height: N) {
      if (this !== current) use(this);
      if (numbers.length > room) overflow();
      numbers.push(fillRect, x, y, width, height);
    },
    strokeRect(this: Pen, x: N, y: N, width: N, height: N) {
      if (this !== current) use(this);
      if (numbers.length > room) overflow();
      numbers.push(strokeRect, x, y, width, height);
    },
    fillText: writer(code.fillText),
    strokeText: writer(code.strokeText),
    drawImage(this: Pen, source: CanvasImageSource, a: N, b: N, c?: N, d?: N, x?: N, y?: N, w?: N, h?: N) {
      checkSource(source, 0, 0);
      const canvas = canvasOf(source, "drawImage");
      if (!canvas) return;
      const { id, width, height } = surfaceOf(canvas);
      if (this !== current) use(this);
      if (numbers.length > room) overflow();
      if (x === undefined) numbers.push(drawImage, id, 0, 0, width, height, a, b, c ?? width, d ?? height);
      else numbers.push(drawImage, id, a, b, c, d, x, y, w, h);
    },
    putImageData(this: Pen, image: ImageData, x: N, y: N, ...dirty: N[]) {
      if (!(image instanceof ImageData) || !ArrayBuffer.isView(image.data)) return recorder.refuse("canvas: putImageData takes an ImageData");
      const { pixels, left, top, width, height } = crop(image, dirty);
      if (this !== current) use(this);
      if (!fits(pixels.length)) return recorder.refuse("canvas: putImageData is past the cap on what is drawn at once, and is dropped");
      numbers.push(code.putImageData, (x | 0) + left, (y | 0) + top, width, height);
      addPixels(pixels);
    },
  });
}
