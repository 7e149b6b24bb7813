// Ends the loading of each image in its load or error event, which games wait for.
import { define } from "../browser/define";
import { handlersOf } from "../browser/events";
import { pictureOf } from "../canvas/images";
import { isRaster } from "../canvas/rasters";
import { propsOf } from "../fiber";
import { refuse } from "./outbox";

/** The images that are loading, each with what its calls of decode wait for. */
const loading = new Map<HTMLImageElement, (() => void)[]>();
const begun = new WeakSet<Element>();
let listed: string[] = [];
// A handler that tries another URL at each error goes on for ever. Frames are slowed, where tasks would end the component.
const nextFrame = requestAnimationFrame;
let frameAsked = false;

function begin(image: HTMLImageElement): void {
  begun.add(image);
  if (!loading.has(image)) loading.set(image, []);
  if (frameAsked) return;
  frameAsked = true;
  nextFrame(() => {
    frameAsked = false;
    [...loading.keys()].forEach(finish);
  });
}

function listens(image: HTMLImageElement): boolean {
  const { onLoad, onError } = propsOf(image);
  // React's own listeners are on each of its images.
  return !!(onLoad ?? onError) || handlersOf(image).some(([type, handler]) => /^(load|error)$/.test(type) && !/^bound dispatch/.test((handler as () => void).name));
}

function finish(image: HTMLImageElement): void {
  const waiting = loading.get(image) ?? [];
  loading.delete(image);
  for (const settle of waiting) settle();
  if (!image.hasAttribute("src")) return;
  const { url, size } = pictureOf(image);
  if (typeof size !== "string") return void image.dispatchEvent(new Event("load"));
  if (image.isConnected && listed.includes(URL.parse(url)?.origin ?? "")) {
    if (listens(image)) refuse("The load and error events of an image on a listed origin are not relayed, so their handlers never run");
    return;
  }
  // The supervisor tells of a source in the tree that is not allowed.
  if (url && (!image.isConnected || isRaster(url))) refuse(`The image ${JSON.stringify(url.slice(0, 60))} is not loaded, since ${size}`);
  image.dispatchEvent(new Event("error"));
}

/** A clone has a source that was never set. */
export function noteImage(image: HTMLImageElement): void {
  if (!begun.has(image) && image.hasAttribute("src")) begin(image);
}

/** `origins` are those whose images the page shows. */
export function installImages(origins: string[]): void {
  listed = origins;
  const { prototype } = HTMLImageElement;
  define(prototype, {
    setAttribute(this: HTMLImageElement, name: string, value: string) {
      HTMLElement.prototype.setAttribute.call(this, name, value);
      if (name.toLowerCase() === "src") begin(this);
    },
    get complete(): boolean {
      return !loading.has(this);
    },
    async decode(this: HTMLImageElement): Promise<void> {
      if (loading.has(this)) await new Promise<void>((resolve) => loading.get(this)?.push(resolve));
      if (this.naturalWidth === 0) throw new DOMException("The source image cannot be decoded.", "EncodingError");
    },
  });
  for (const [side, natural] of [["width", "naturalWidth"], ["height", "naturalHeight"]] as const) {
    define(prototype, {
      get [natural](): number {
        const { size } = pictureOf(this);
        return typeof size === "string" ? 0 : size[side];
      },
      get [side](): number {
        const given = parseInt(this.getAttribute(side) ?? "");
        return given >= 0 ? given : (this[natural] as number);
      },
      set [side](value: number) {
        this.setAttribute(side, `${value}`);
      },
    });
  }
}
