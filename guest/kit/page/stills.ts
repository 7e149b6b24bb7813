// Puts pictures in place of a preview's canvases. They are drawn here, since the preview's frame runs no script.
import { CANVAS_ATTRIBUTE } from "../src/canvas/codes";
import { Canvases } from "./canvas";

function pictureFor(gap: HTMLElement, canvas: HTMLCanvasElement): HTMLElement {
  const picture = gap.ownerDocument.createElement("img");
  for (const { name, value } of gap.attributes) if (name !== "data-gap") picture.setAttribute(name, value);
  // A height that was meant for the check's screen gives way with the width.
  if (picture.style.width.endsWith("px") && picture.style.height.endsWith("px")) picture.style.height = "auto";
  picture.dataset.drawn = "canvas";
  return Object.assign(picture, { src: canvas.toDataURL(), width: canvas.width, height: canvas.height, alt: "canvas" });
}

/** Gives what the browser refused. A drawing is that of the canvases that follow it. */
export async function drawStills(page: Document): Promise<string[]> {
  const refused = new Set<string>();
  let canvases: Canvases | undefined;
  let shown = new Set<HTMLCanvasElement>();
  for (const element of page.querySelectorAll<HTMLElement>(`meta[name=drawing], [data-gap=canvas][${CANVAS_ATTRIBUTE}]`)) {
    if (element instanceof HTMLMetaElement) {
      canvases?.release();
      [canvases, shown] = [new Canvases((what) => refused.add(what)), new Set()];
      await canvases.draw(element.content);
      element.remove();
      continue;
    }
    const canvas = canvases?.element(Number(element.getAttribute(CANVAS_ATTRIBUTE)));
    if (!canvas?.width || !canvas.height || shown.has(canvas)) continue;
    shown.add(canvas);
    element.replaceWith(pictureFor(element, canvas));
  }
  canvases?.release();
  return [...refused];
}
