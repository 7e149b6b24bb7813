// Records canvases for a preview, which shows only how they end up.
import { rgb } from "d3-color";
import { define } from "../browser/define";
import { marks } from "../browser/markup";
import { CANVAS_ATTRIBUTE } from "./codes";
import { recordCanvases, takeDrawing } from "./index";
import { stateOf } from "./state";
import { knownSurface, restate, sendSize, type State, surface } from "./surfaces";
import { forget, full } from "./tape";

/** wire.MaxPreviewDrawing, before base64. */
const MAX_BYTES = 192 << 10;

const refused = new Set<string>();
let recording = false;

function isOpaque({ fillStyle, globalAlpha, globalCompositeOperation, filter }: State): boolean {
  return globalAlpha === 1 && globalCompositeOperation === "source-over" && filter === "none" && typeof fillStyle === "string" && rgb(fillStyle).opacity === 1;
}

export function recordStill(): void {
  recording = true;
  recordCanvases(MAX_BYTES, (what) => refused.size < 10 && refused.add(what.slice(0, 200)));
  // An animation's earlier frames are forgotten as each is painted over.
  for (const name of ["clearRect", "fillRect"] as const) {
    const paint = CanvasRenderingContext2D.prototype[name];
    define(CanvasRenderingContext2D.prototype, {
      [name](this: CanvasRenderingContext2D, x: number, y: number, width: number, height: number) {
        const state = stateOf(this);
        const [a, b, c, d, e, f] = state.matrix;
        const covers = a * x + e <= 0 && d * y + f <= 0 && a * (x + width) + e >= surface.width && d * (y + height) + f >= surface.height && !b && !c;
        if (covers && !full && !state.clipped && !surface.isSource && (name === "clearRect" || isOpaque(state))) {
          forget();
          sendSize(surface);
          restate(false);
        }
        paint.call(this, x, y, width, height);
      },
    });
  }
  marks.of = (element) => {
    const known = knownSurface(element);
    return known && [CANVAS_ATTRIBUTE, known.webgl ? "webgl" : `${known.id}`];
  };
}

/** The drawing so far, and what it lacks. Nothing is kept of what is drawn later. */
export function takeStill(): { drawing?: string; undrawn?: string[] } {
  return recording ? { drawing: takeDrawing(), undrawn: [...refused] } : {};
}
