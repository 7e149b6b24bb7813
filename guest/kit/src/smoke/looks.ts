// What an element's own attributes, style and Tailwind classes say of whether a person can see it and point at it.
import { declared } from "../browser/sheets";
import { specified } from "../browser/style";

export interface Looks {
  /** It and its content take no room, or are out of sight. */
  hidden: boolean;
  /** It is see-through or off the screen, as a closed drawer is. An animation that we don't run might bring it in. */
  faded: boolean;
  /** It and its content can't be used. */
  disabled: boolean;
  /** Whether the pointer meets it. Absent: as for its parent. */
  pointer?: boolean;
  /** It draws something even when it is empty. */
  painted: boolean;
  position?: string;
  z?: number;
  /** It is stretched over what it is positioned in. */
  fills: boolean;
}

const plain: Looks = { hidden: false, faded: false, disabled: false, painted: false, fills: false };
const byClasses = new Map<string, Looks>();

function ofClasses(classes: string): Looks {
  const has = (pattern: RegExp) => pattern.test(` ${classes} `);
  const z = / (-?)z-\[?(\d+)/.exec(` ${classes}`);
  return {
    // A variant brings it back at another width, or under the pointer.
    hidden: (has(/ hidden /) && !has(/(?<!print):(block|flex|grid|inline|table|contents)/)) || (has(/ invisible /) && !has(/:visible /)),
    faded:
      (has(/ opacity-0 /) && !has(/:opacity-[1-9]/)) || (has(/ scale-0 /) && !has(/:scale-[1-9]/)) ||
      (has(/ -?translate-[xy]-full /) && !has(/:translate-[xy]-0 /)) || (has(/ (max-)?[hw]-0 /) && has(/ overflow-hidden /) && !has(/:(max-)?[hw]-/)),
    disabled: false,
    pointer: has(/ pointer-events-none /) ? false : has(/ pointer-events-auto /) ? true : undefined,
    painted: has(/ (bg-|border|shadow|ring|animate-)|spin|load|skeleton/) && !has(/ (min-)?h-(screen|dvh) /),
    position: / (fixed|absolute|relative|sticky) /.exec(` ${classes} `)?.[1],
    z: z ? Number(z[1] + z[2]) : undefined,
    fills: has(/ inset-0 /) || (has(/ top-0 /) && has(/ left-0 /) && has(/ (right-0|w-full|w-screen) /) && has(/ (bottom-0|h-full|h-screen) /)),
  };
}

const telling = /display|visibility|opacity|pointer-events|position|z-index|background|border|transform|height/;
const isZero = (length: string) => parseFloat(length) === 0;

function withStyle(looks: Looks, get: (property: string) => string): Looks {
  const [display, opacity, pointer, position, z] = ["display", "opacity", "pointer-events", "position", "z-index"].map(get);
  const spans = (far: string, size: string) => isZero(get(far)) || /^100(%|[dsl]?v[wh])$/.test(get(size));
  return {
    hidden: get("visibility") === "hidden" || (display ? display === "none" : looks.hidden),
    faded:
      (opacity ? isZero(opacity) : looks.faded) || /scale\(0\)|translate[XY]?\(-?1[0-9]0%/.test(get("transform")) ||
      (get("overflow") === "hidden" && (isZero(get("height")) || isZero(get("max-height")))),
    disabled: looks.disabled,
    pointer: pointer ? pointer !== "none" : looks.pointer,
    painted: looks.painted || ["background", "background-color", "background-image", "border", "box-shadow"].some(get),
    position: position === "static" ? undefined : position || looks.position,
    z: /\d/.test(z) ? Number(z) : looks.z,
    fills: looks.fills || (!!position && (isZero(get("inset")) || (isZero(get("top")) && isZero(get("left")) && spans("right", "width") && spans("bottom", "height")))),
  };
}

const neverShown = new Set(["script", "style", "template", "noscript", "head", "title", "meta", "link", "datalist", "defs", "desc"]);

export function looksOf(element: Element): Looks {
  let looks = plain;
  let styled = false;
  let hidden = neverShown.has(element.localName) || (element.localName === "dialog" && !element.hasAttribute("open"));
  let disabled = false;
  for (const name of element.getAttributeNames()) {
    if (name === "class") {
      const classes = element.className;
      looks = byClasses.get(classes) ?? ofClasses(classes);
      byClasses.set(classes, looks);
    } else if (name === "style") styled = telling.test(element.getAttribute(name) ?? "");
    else if (name === "hidden") hidden = true;
    else if (name === "disabled" || name === "inert" || name === "data-disabled") disabled = true;
    else if (name === "aria-hidden" || name === "aria-disabled") disabled ||= element.getAttribute(name) === "true";
  }
  if (styled || declared(element).size > 0) looks = withStyle(looks, (property) => specified(element, property));
  return hidden || disabled ? { ...looks, hidden: hidden || looks.hidden, disabled } : looks;
}

/** Whether a child of `parent` is folded away in a closed <details>. */
export function isFolded(child: Node, parent: Element): boolean {
  return parent.localName === "details" && (child as Element).localName !== "summary" && !parent.hasAttribute("open");
}

/** Where an element is painted among all that `ancestor` holds: the higher, the nearer to the eye. */
function level(element: Element, ancestor: Element): number {
  let found = -0.5;
  for (let at: Element | null = element; at && at !== ancestor; at = at.parentElement) {
    const { position, z } = looksOf(at);
    if (position) found = z ?? (position === "fixed" || found === -0.5 ? 0 : found);
  }
  return found;
}

/** Whether an overlay, such as a modal's backdrop, lies between the pointer and an element. */
export function covers(overlay: Element, element: Element): boolean {
  if (overlay.contains(element) || element.contains(overlay)) return false;
  let area = looksOf(overlay).position === "fixed" ? null : overlay.parentElement;
  while (area && !looksOf(area).position) area = area.parentElement;
  if (area && !area.contains(element)) return false;
  let shared = overlay;
  while (!shared.contains(element)) shared = shared.parentElement as Element;
  const above = level(overlay, shared) - level(element, shared);
  return above > 0 || (above === 0 && !!(element.compareDocumentPosition(overlay) & Node.DOCUMENT_POSITION_FOLLOWING));
}
