// What a 2D context checks and answers, beyond taking calls.
import { define, noop } from "./define";
import { Matrix } from "./matrix";

function checkSource(method: string, source: unknown): void {
  // An object of another kind may stand for one of these here.
  if (typeof source === "object" && source !== null) return;
  throw new TypeError(`Failed to execute '${method}' on 'CanvasRenderingContext2D': The provided value is not an image, a canvas or a video.`);
}

define(CanvasRenderingContext2D.prototype, {
  ...{ imageSmoothingQuality: "low", direction: "ltr", letterSpacing: "0px", wordSpacing: "0px", fontKerning: "auto", textRendering: "auto" },
  drawImage: (source: unknown) => checkSource("drawImage", source),
  drawFocusIfNeeded: noop,
  getTransform: () => new Matrix(),
  getContextAttributes: () => ({ alpha: true, colorSpace: "srgb", desynchronized: false, willReadFrequently: false }),
  isContextLost: () => false,
  measureText(text: unknown) {
    const size = Number(/([\d.]+)px/.exec(this.font)?.[1] ?? 12);
    const width = String(text).length * size * 0.55;
    const [ascent, descent] = [size * 0.8, size * 0.2];
    return {
      ...{ width, actualBoundingBoxLeft: 0, actualBoundingBoxRight: width, actualBoundingBoxAscent: ascent, actualBoundingBoxDescent: descent },
      ...{ fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent },
    };
  },
});
