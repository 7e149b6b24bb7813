// The size of an image in a data URL, from its header. Only the browser decodes the pixels.

export interface Size {
  width: number;
  height: number;
}

/** canvas.maxImage and canvas.IsRaster. */
const MAX_URL = 1 << 20;
const RASTER = /^data:image\/(png|jpeg|gif|webp|avif);base64,/;

/** Reads a number from a file that has a character for each byte. Past the file's end it is NaN. */
function big(file: string, at: number, bytes: number): number {
  return bytes === 0 ? 0 : 256 * big(file, at, bytes - 1) + file.charCodeAt(at + bytes - 1);
}

function little(file: string, at: number, bytes: number): number {
  return bytes === 0 ? 0 : file.charCodeAt(at) + 256 * little(file, at + 1, bytes - 1);
}

function jpegSides(file: string): number[] {
  for (let at = 2; file[at] === "\xff"; ) {
    const marker = file.charCodeAt(at + 1);
    // Three of the markers among the frames' are of tables.
    if (marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker)) return [big(file, at + 7, 2), big(file, at + 5, 2)];
    at += marker === 0xff ? 1 : 2 + big(file, at + 2, 2);
  }
  return [];
}

function webpSides(file: string): number[] {
  if (file[15] === "X") return [little(file, 24, 3) + 1, little(file, 27, 3) + 1];
  if (file[15] === "L") return [(little(file, 21, 2) % 0x4000) + 1, (Math.floor(little(file, 22, 3) / 64) % 0x4000) + 1];
  return [little(file, 26, 2) % 0x4000, little(file, 28, 2) % 0x4000];
}

/** As in a browser, the content decides the format, and not the URL's type. */
function sidesOf(file: string): number[] {
  if (file.startsWith("\x89PNG")) return [big(file, 16, 4), big(file, 20, 4)];
  if (file.startsWith("GIF8")) return [little(file, 6, 2), little(file, 8, 2)];
  if (file.startsWith("\xff\xd8")) return jpegSides(file);
  if (file.startsWith("WEBPVP8", 8)) return webpSides(file);
  const extent = file.startsWith("ftyp", 4) ? file.indexOf("ispe") : -1;
  return extent < 0 ? [] : [big(file, extent + 8, 4), big(file, extent + 12, 4)];
}

export const isRaster = (url: string) => RASTER.test(url);

/** Gives an image's size, or why it can't be had. */
export function measure(url: string): Size | string {
  if (!isRaster(url)) return "it is no PNG, JPEG, GIF, WebP or AVIF in a base64 data URL";
  if (url.length > MAX_URL) return "its data URL is past 1 MiB";
  try {
    const [width, height] = sidesOf(atob(url.slice(url.indexOf(",") + 1)));
    return width > 0 && height > 0 ? { width, height } : "its data is not an image";
  } catch {
    return "its data is not base64";
  }
}
