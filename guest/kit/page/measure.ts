// Answers a component's questions about where its elements are. Its box stands for the window.
import { HTML, type Layout, measuredStyles, PATH_STEPS, type Question, ROOT } from "../src/live/protocol";
import type { Wiring } from "./events";

type Four = Layout["rect"];

/** What is left of a rectangle inside the elements that clip it. */
function unclipped(element: Element, { left, top, right, bottom }: DOMRect): Four {
  let { position } = getComputedStyle(element);
  for (let at = element.parentElement; at && position !== "fixed"; at = at.parentElement) {
    const style = getComputedStyle(at);
    if (position === "absolute" && style.position === "static") continue;
    ({ position } = style);
    if (style.overflow === "visible") continue;
    const port = at.getBoundingClientRect();
    [left, top, right, bottom] = [Math.max(left, port.left), Math.max(top, port.top), Math.min(right, port.right), Math.min(bottom, port.bottom)];
  }
  return [left, top, right - left, bottom - top];
}

function contentOf(element: Element, style: CSSStyleDeclaration): [number, number] {
  const length = (name: string) => parseFloat(style.getPropertyValue(name)) || 0;
  const inside = (size: string, sides: string[]) =>
    Math.max(0, sides.reduce((left, side) => left - (style.boxSizing === "border-box" ? length(`padding-${side}`) + length(`border-${side}-width`) : 0), length(size)));
  return element.checkVisibility() ? [inside("width", ["left", "right"]), inside("height", ["top", "bottom"])] : [0, 0];
}

function shapeOf(element: SVGGraphicsElement, corner: DOMRect, path: boolean): Layout["shape"] {
  const { x, y, width, height } = element.getBBox();
  const { a, b, c, d, e, f } = element.getScreenCTM() ?? new DOMMatrix();
  const shape: Layout["shape"] = { box: [x, y, width, height], matrix: [a, b, c, d, e - corner.x, f - corner.y], length: 0 };
  try {
    if (element instanceof SVGTextContentElement) shape.length = element.getComputedTextLength();
    if (!(element instanceof SVGGeometryElement)) return shape;
    shape.length = element.getTotalLength();
    if (path) shape.points = Array.from({ length: PATH_STEPS + 1 }, (_, i) => element.getPointAtLength((shape.length * i) / PATH_STEPS)).map((point) => [point.x, point.y]);
  } catch {
    // A shape that is empty or not rendered has no points.
  }
  return shape;
}

/** The person may have typed on, and the component means the text that it has. */
function heightWith(field: HTMLTextAreaElement, value: string): number {
  const twin = field.cloneNode() as HTMLTextAreaElement;
  Object.assign(twin.style, { position: "absolute", width: getComputedStyle(field).width });
  twin.value = value;
  field.after(twin);
  const height = twin.scrollHeight;
  twin.remove();
  return height;
}

function layoutOf({ view, host, fields }: Wiring, corner: DOMRect, id: number, element: HTMLElement | SVGElement, question: Question): Layout {
  const rect = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const inBox = ([x, y, width, height]: Four): Four => [x - corner.x, y - corner.y, width, height];
  const port = id === HTML ? host : element;
  const { offsetLeft = 0, offsetTop = 0, offsetWidth = rect.width, offsetHeight = rect.height, offsetParent = null } = element as Partial<HTMLElement>;
  const text = element instanceof HTMLTextAreaElement ? fields.valueInstead(element) : undefined;
  // The roots have given these to the host.
  const names = measuredStyles.filter((name) => id > ROOT || !/^(overflow|background)/.test(name));
  return {
    id,
    rect: inBox([rect.x, rect.y, rect.width, rect.height]),
    seen: element.getClientRects().length > 0 ? inBox(unclipped(element, rect)) : undefined,
    offset: [offsetLeft, offsetTop, offsetWidth, offsetHeight],
    parent: id > ROOT ? view.id(offsetParent) : undefined,
    client: [port.clientLeft, port.clientTop, port.clientWidth, port.clientHeight],
    extent: [port.scrollWidth, text === undefined ? port.scrollHeight : heightWith(element as HTMLTextAreaElement, text)],
    content: contentOf(element, style),
    shape: element instanceof SVGGraphicsElement ? shapeOf(element, corner, question.path === true) : undefined,
    style: question.style ? Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name).slice(0, 200)])) : undefined,
  };
}

/** Lays canvases out at the sizes that they are about to have, with no pixels, and gives the function that ends that. */
function sizeCanvases({ view }: Wiring, sizes: Question["canvases"] = []): () => void {
  const standIns = sizes.flatMap(([id, width, height]) => {
    const canvas = view.element(id);
    if (!(canvas instanceof HTMLCanvasElement) || (canvas.width === width && canvas.height === height)) return [];
    const frame = { contain: "size", containIntrinsicSize: `${width}px ${height}px`, aspectRatio: `${width} / ${height}` };
    const own = getComputedStyle(canvas).aspectRatio;
    if (!own.startsWith("auto")) frame.aspectRatio = own;
    const { contain, containIntrinsicSize, aspectRatio } = canvas.style;
    Object.assign(canvas.style, frame);
    return [() => Object.assign(canvas.style, { contain, containIntrinsicSize, aspectRatio })];
  });
  return () => standIns.forEach((undo) => undo());
}

export function measure(wiring: Wiring, question: Question): Layout[] {
  const { view, box, host, root } = wiring;
  const undo = sizeCanvases(wiring, question.canvases);
  const corner = box.getBoundingClientRect();
  const { ids = [], point } = question;
  const hits = point ? (host.shadowRoot?.elementsFromPoint(point[0] + corner.x, point[1] + corner.y) ?? []).filter((hit) => root.contains(hit)) : [];
  const layouts = [...ids, ...hits.slice(0, 32).flatMap((hit) => view.id(hit) ?? [])].flatMap((id) => {
    const element = id === HTML ? root.parentElement : view.element(id);
    return element ? [layoutOf(wiring, corner, id, element, question)] : [];
  });
  undo();
  return layouts;
}
