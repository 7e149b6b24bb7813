// A live component's canvases, and the screen that they are sized for.
import { viewport } from "../browser/layout";
import { recordCanvases } from "../canvas";
import { refuse } from "./outbox";

/** wire.Screen. */
export interface Screen {
  width: number;
  height: number;
  ratio: number;
}

/** canvas.MaxDrawing, before base64. */
const MAX_BYTES = 3 << 20;

/** A game sizes its canvas once, as it mounts, so the page's size and density must be known by then. */
export function installDrawing(screen: Screen | null): void {
  recordCanvases(MAX_BYTES, refuse);
  if (!screen) return;
  const { width, height, ratio } = screen;
  Object.assign(viewport, { width, height });
  Object.assign(visualViewport as object, { width, height });
  Object.assign(globalThis, { innerWidth: width, innerHeight: height, devicePixelRatio: ratio });
}
