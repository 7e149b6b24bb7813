// Replays checked drawings, for the live page and for the report. Their form is in internal/host/check/canvas.
import { CANVAS_ATTRIBUTE, MAX_CANVASES } from "../src/canvas/codes";
import operations from "../src/canvas/operations.json";

type Pen = CanvasRenderingContext2D;
type Six = [number, number, number, number, number, number];

function decode(drawing: string) {
  const binary = atob(drawing);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const [count, textBytes] = new Uint32Array(bytes.buffer, 0, 2);
  const end = 8 + 4 * count + textBytes;
  const texts = JSON.parse(new TextDecoder().decode(bytes.subarray(end - textBytes, end))) as string[];
  return { numbers: new Float32Array(bytes.buffer, 8, count), texts, pixels: new Uint8ClampedArray(bytes.buffer, end) };
}

/** Gives nothing for what the browser can't read. It has read only the header, and decodes the pixels as they are drawn. */
function load(src: string): Promise<HTMLImageElement | undefined> {
  return new Promise((resolve) => {
    const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: () => resolve(undefined), src });
  });
}

interface Command {
  name: string;
  n: number[];
  text?: string;
}

function commandsOf(numbers: Float32Array, texts: string[]): Command[] {
  const commands: Command[] = [];
  for (let at = 0, nextText = 0; at < numbers.length; ) {
    const [name, kinds] = operations[numbers[at++]];
    const n: number[] = [];
    let text: string | undefined;
    for (const kind of kinds) {
      if (kind === "*") for (let count = numbers[at++]; count > 0; count--) n.push(numbers[at++]);
      else if ("nri".includes(kind)) n.push(numbers[at++]);
      else text = texts[nextText++];
    }
    commands.push({ name, n, text });
  }
  return commands;
}

export class Canvases {
  private readonly canvases = new Map<number, HTMLCanvasElement>();
  private pen!: Pen;
  private readonly depths = new WeakMap<Pen, number>();
  private paint?: CanvasGradient | CanvasPattern | null;
  /** The Path2Ds that are open, each with the matrix by which it joins the one before. */
  private paths: [Path2D, DOMMatrix][] = [];
  private pixels = new Uint8ClampedArray();
  /** The images of the drawing in hand, in order. */
  private images: (HTMLImageElement | undefined)[] = [];
  /** The last drawing, while it waits for its images or an earlier one's. */
  private waiting?: Promise<void>;

  /** `refuse` hears of a command that the browser would not take. */
  constructor(private readonly refuse: (what: string) => void) {}

  /** A picture's element, which has it whether or not it is in the page. It has no pixels until a drawing gives it a size. */
  element(id: number): HTMLCanvasElement {
    const canvas = this.canvases.get(id) ?? Object.assign(document.createElement("canvas"), { width: 0, height: 0 });
    if (Number.isInteger(id) && id >= 0 && id <= MAX_CANVASES) this.canvases.set(id, canvas);
    return canvas;
  }

  /** The element that has these attributes, as names and values in turn. */
  named(attrs: string[]): HTMLCanvasElement {
    const id = Number(attrs.find((_, i) => i % 2 === 1 && attrs[i - 1] === CANVAS_ATTRIBUTE));
    return this.element(id || NaN);
  }

  /** Gives back the pixels' memory, without waiting for the collector. */
  release(): void {
    for (const canvas of this.canvases.values()) canvas.width = 0;
  }

  /** Draws at once, unless images must load first. Drawings keep their order, and none shows in part. */
  async draw(drawing: string): Promise<void> {
    if (!drawing) return;
    const { numbers, texts, pixels } = decode(drawing);
    const commands = commandsOf(numbers, texts);
    const loads = commands.filter(({ name }) => name === "image").map(({ text }) => load(text as string));
    if (loads.length === 0 && !this.waiting) return this.replay(commands, pixels, []);
    const drawn = Promise.all([Promise.all(loads), this.waiting]).then(([images]) => this.replay(commands, pixels, images));
    await (this.waiting = drawn);
    if (this.waiting === drawn) this.waiting = undefined;
  }

  private replay(commands: Command[], pixels: typeof this.pixels, images: typeof this.images): void {
    [this.pixels, this.images, this.paths, this.paint] = [pixels, images, [], undefined];
    for (const { name, n, text } of commands) {
      try {
        this.run(name, n, text);
      } catch (error) {
        this.refuse(`canvas: the browser refused ${name} (${(error as Error).name})`);
      }
    }
  }

  private run(name: string, n: number[], text?: string): void {
    const { pen } = this;
    const path = this.paths.at(-1)?.[0];
    switch (name) {
      case "use":
        return void (this.pen = this.element(n[0]).getContext("2d") as Pen);
      case "size":
        this.depths.delete(pen);
        return void Object.assign(pen.canvas, { width: n[0], height: n[1] });
      case "save":
      case "restore":
        this.depths.set(pen, (this.depths.get(pen) ?? 0) + (name === "save" ? 1 : -1));
        return pen[name]();
      case "unwind":
        for (let depth = this.depths.get(pen) ?? 0; depth > 0; depth--) pen.restore();
        return void this.depths.delete(pen);
      case "openPath":
        return void this.paths.push([new Path2D(), new DOMMatrix(n)]);
      case "svgPath":
        return path?.addPath(new Path2D(text));
      case "endPath": {
        const [part, matrix] = this.paths.pop() as [Path2D, DOMMatrix];
        return this.paths.at(-1)?.[0].addPath(part, matrix);
      }
      case "dropPath":
        return void (this.paths = []);
      case "fill":
      case "clip":
      case "stroke": {
        const rule = name === "stroke" ? [] : [n[0] ? "evenodd" : "nonzero"];
        const [object] = this.paths.splice(0)[0] ?? [];
        return void Reflect.apply(pen[name], pen, object ? [object, ...rule] : rule);
      }
      case "roundRect":
        return (path ?? pen).roundRect(n[0], n[1], n[2], n[3], [4, 6, 8, 10].map((i) => ({ x: n[i], y: n[i + 1] })));
      case "fillText":
      case "strokeText":
        return n[2] < 0 ? pen[name](text as string, n[0], n[1]) : pen[name](text as string, n[0], n[1], n[2]);
      case "drawImage":
        return pen.drawImage(this.element(n[0]), n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]);
      case "image": {
        const image = this.images.shift();
        // The supervisor has counted the canvas's pixels, so an image of any other size is never decoded.
        if (image?.naturalWidth === pen.canvas.width && image.naturalHeight === pen.canvas.height) return pen.drawImage(image, 0, 0);
        return this.refuse("canvas: an image is not drawn, since the browser can't read it, or finds it of another size than its header's");
      }
      case "putImageData": {
        const size = 4 * n[2] * n[3];
        const data = this.pixels.subarray(0, size);
        this.pixels = this.pixels.subarray(size);
        return pen.putImageData(new ImageData(data, n[2], n[3]), n[0], n[1]);
      }
      case "createLinearGradient":
      case "createRadialGradient":
      case "createConicGradient":
        return void (this.paint = Reflect.apply(pen[name], pen, n) as CanvasGradient);
      case "createPattern":
        this.paint = n[0] ? pen.createPattern(this.element(n[0]), text as string) : null;
        return this.paint?.setTransform(new DOMMatrix(n.slice(1) as Six));
      case "addColorStop":
        return (this.paint as CanvasGradient).addColorStop(n[0], text as string);
      case "fillPaint":
      case "strokePaint":
        return void (pen[name === "fillPaint" ? "fillStyle" : "strokeStyle"] = this.paint ?? "transparent");
      case "setLineDash":
        return pen.setLineDash(n);
      // The supervisor takes these to replace the last, which a browser keeps if it can't read the new one.
      case "font":
      case "filter":
        pen[name] = name === "font" ? "10px sans-serif" : "none";
        return void (pen[name] = text as string);
    }
    const target = path ?? pen;
    const member: unknown = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(target), name)?.value;
    if (typeof member === "function") member.apply(target, n);
    else Reflect.set(pen, name, text ?? n[0]);
  }
}

/** Calls back once the browser has had its turn to paint. A hidden tab has no frames. */
export function afterPainting(then: () => void): void {
  const frame = requestAnimationFrame(done);
  const timer = setTimeout(done, 250);
  function done(): void {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    then();
  }
}
