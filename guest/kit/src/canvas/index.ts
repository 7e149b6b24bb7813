// Makes canvases record what is drawn on them, for a live page or a preview. Until then they are the stand-ins of
// browser/media.ts, which cost a check nothing. The recorder throws only what those throw.
import { define } from "../browser/define";
import { ownAPIs } from "../browser/lacks";
import { CANVAS_ATTRIBUTE } from "./codes";
import { bitmapOf, installPaint } from "./paint";
import { installPaths } from "./paths";
import { installState } from "./state";
import { knownSurface, recorder, resize, surfaceOf } from "./surfaces";
import { startTape } from "./tape";

export { takeDrawing } from "./surfaces";

/** Keeps the stand-ins' blank answers, and says that they are blank. */
function refuseReading(prototype: object, names: string): void {
  for (const name of names.split(" ")) {
    const standIn = Reflect.get(prototype, name) as (...args: unknown[]) => unknown;
    define(prototype, {
      [name](...args: unknown[]) {
        recorder.refuse(`canvas: ${name} gives a blank answer, since the picture is only in the browser`);
        return standIn.apply(this, args);
      },
    });
  }
}

function installElements(): void {
  const { prototype } = HTMLCanvasElement;
  const { getContext } = prototype;
  const asked = new WeakSet<object>();
  define(prototype, {
    getContext(this: HTMLCanvasElement, kind: string, options?: { alpha?: boolean }) {
      const context = getContext.call(this, kind, options);
      if (!context || asked.has(this)) return context;
      asked.add(this);
      if (kind !== "2d" || options?.alpha === false) resize(Object.assign(surfaceOf(this), { webgl: kind !== "2d", opaque: kind === "2d" }));
      return context;
    },
    setAttribute(this: HTMLCanvasElement, name: string, value: string) {
      HTMLElement.prototype.setAttribute.call(this, name, value);
      const surface = (name === "width" || name === "height") && knownSurface(this);
      if (surface) resize(surface);
    },
  });
  refuseReading(prototype, "toDataURL toBlob");
  refuseReading(CanvasRenderingContext2D.prototype, "getImageData isPointInPath isPointInStroke");

  function OffscreenCanvas(width: number, height: number) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    return Object.assign(canvas, {
      convertToBlob: () => new Promise(() => recorder.refuse("canvas: convertToBlob gives no answer, since the picture is only in the browser")),
      transferToImageBitmap: () => bitmapOf(canvas),
    });
  }
  ownAPIs.set("OffscreenCanvas", () => OffscreenCanvas).set("createImageBitmap", () => async (source: object) => bitmapOf(source));
}

/** Starts recording, in drawings of at most that many bytes before base64. */
export function recordCanvases(maxBytes: number, refuse: (what: string) => void): void {
  recorder.refuse = refuse;
  startTape(maxBytes);
  installState();
  installPaths();
  installPaint();
  installElements();
}

/** A live canvas's attributes. Its size goes with its commands, where the supervisor counts pixels. */
export function canvasAttributes(element: HTMLCanvasElement): string[] {
  const surface = surfaceOf(element);
  if (surface.width !== element.width || surface.height !== element.height) resize(surface);
  surface.shownIn = recorder.drawing;
  const attrs = [CANVAS_ATTRIBUTE, `${surface.id}`];
  for (const name of element.getAttributeNames()) {
    if (name !== "width" && name !== "height" && name !== CANVAS_ATTRIBUTE) attrs.push(name, element.getAttributeNode(name)?.value ?? "");
  }
  return attrs;
}
