// Images as sources. Each goes to the page once, into a canvas of its own, and is drawn from there.
import { code } from "./codes";
import { measure, type Size } from "./rasters";
import { knownSurface, recorder, resize, surfaceOf, use } from "./surfaces";
import { fits, full, numbers, texts } from "./tape";

export interface Picture {
  url: string;
  /** Or why it has none. */
  size: Size | string;
  canvas?: HTMLCanvasElement;
}

const MAX_SHARED = 8 << 20;

const byElement = new WeakMap<Element, Picture>();
/** A game may make an Image for each bullet. This keeps their URLs alive, so it is emptied now and then. */
const byURL = new Map<string, Picture>();
let shared = 0;

export function pictureOf(image: HTMLImageElement): Picture {
  const url = image.getAttributeNode("src")?.value ?? "";
  let picture = byElement.get(image);
  if (picture?.url === url) return picture;
  if (!(picture = byURL.get(url))) {
    if (shared > MAX_SHARED) {
      byURL.clear();
      shared = 0;
    }
    shared += url.length + 1000;
    byURL.set(url, (picture = { url, size: measure(url) }));
  }
  byElement.set(image, picture);
  return picture;
}

/** The canvas that has an image's picture, if it can be drawn. */
export function canvasOfImage(image: HTMLImageElement): HTMLCanvasElement | undefined {
  const picture = pictureOf(image);
  const { url, size } = picture;
  // A browser draws nothing of an image that has no source yet.
  if (typeof size === "string") return url ? void recorder.refuse(`canvas: an image is not drawn, since ${size}`) : undefined;
  const canvas = (picture.canvas ??= Object.assign(document.createElement("canvas"), size));
  const known = knownSurface(canvas);
  if (known?.id && known.hasImage) return canvas;
  // Unlike a drawn picture, this one can be sent again after it has made room for others.
  if (known) resize(known);
  use({ canvas });
  if (full || !fits(url.length)) return void recorder.refuse("canvas: an image is past the cap on what is drawn at once, and is dropped");
  numbers.push(code.image);
  texts.push(url);
  surfaceOf(canvas).hasImage = true;
  return canvas;
}
