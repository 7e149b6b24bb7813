// Inline styles, kept in step with the style attribute, and computed ones.
import { rgb } from "d3-color";
import { define } from "./define";
import { gaveArtifactMadeUp } from "./madeup";
import { Matrix } from "./matrix";
import { declarationsOf, declared, isImportant } from "./sheets";

const hyphenated = new Map<string, string>();

function cssName(name: string): string {
  let css = hyphenated.get(name);
  if (css === undefined) {
    css = name.startsWith("--") ? name : name === "cssFloat" ? "float" : name.replace(/[A-Z]/g, "-$&").toLowerCase();
    hyphenated.set(name, css);
  }
  return css;
}

/** A browser gives back a colour in hex as rgb(). */
function asRGB(color: string): string {
  if (!/^#([\da-f]{3}|[\da-f]{6})$/i.test(color)) return color;
  const parts = color.length === 4 ? [...color.slice(1)].map((digit) => digit + digit) : (color.slice(1).match(/../g) ?? []);
  return `rgb(${parts.map((part) => parseInt(part, 16)).join(", ")})`;
}

class Declaration {
  #element: Element;
  #text = "";
  #values = new Map<string, string>();

  constructor(element: Element) {
    this.#element = element;
  }
  #current(): Map<string, string> {
    const text = this.cssText;
    if (text !== this.#text) {
      this.#text = text;
      this.#values = new Map(declarationsOf(text));
    }
    return this.#values;
  }
  get cssText(): string {
    return this.#element.getAttributeNode("style")?.value ?? "";
  }
  set cssText(text: string) {
    this.#element.setAttribute("style", text);
  }
  get length(): number {
    return this.#current().size;
  }
  item(index: number): string {
    return [...this][index] ?? "";
  }
  [Symbol.iterator]() {
    return this.#current().keys();
  }
  getPropertyValue(name: string): string {
    const value = this.#current().get(name) ?? "";
    return value[0] === "#" && !name.startsWith("--") ? asRGB(value) : value;
  }
  getPropertyPriority(): string {
    return "";
  }
  setProperty(name: string, value: unknown): void {
    const values = this.#current();
    const text = `${value ?? ""}`;
    if (text === (values.get(name) ?? "")) return;
    if (text === "") values.delete(name);
    else values.set(name, text);
    let css = "";
    values.forEach((v, k) => (css += `${css && " "}${k}: ${v};`));
    this.cssText = this.#text = css;
  }
  removeProperty(name: string): string {
    const old = this.getPropertyValue(name);
    this.setProperty(name, "");
    return old;
  }
}

function member(style: Declaration, key: string | symbol): unknown {
  const value: unknown = Reflect.get(style, key);
  return typeof value === "function" ? value.bind(style) : value;
}

const inline: ProxyHandler<Declaration> = {
  get: (style, key) => (typeof key === "symbol" || key in style ? member(style, key) : style.getPropertyValue(cssName(key))),
  set(style, key, value) {
    if (key === "cssText") style.cssText = value;
    else style.setProperty(cssName(String(key)), value);
    return true;
  },
  has: (style, key) => typeof key === "string" || key in style,
};

const initial: Record<string, string> = {
  position: "static", visibility: "visible", opacity: "1", direction: "ltr", color: "rgb(0, 0, 0)",
  "background-color": "rgba(0, 0, 0, 0)", "box-sizing": "border-box", "font-size": "16px", "font-family": "sans-serif",
  "font-weight": "400", "line-height": "24px", "letter-spacing": "normal", "pointer-events": "auto", cursor: "auto",
  "z-index": "auto", "transform-origin": "0px 0px", left: "auto", top: "auto", right: "auto", bottom: "auto",
};

/** What an element's style attribute, or else a style sheet, gives a property. */
export function specified(element: Element, name: string): string {
  const ruled = declared(element).get(name);
  const own = isImportant(ruled) || !element.hasAttribute("style") ? "" : (element as HTMLElement).style.getPropertyValue(name);
  const value = own || ruled || "";
  return isImportant(value) ? value.slice(0, -"!important".length).trim() : value;
}

const tagsShownAs = Object.entries({
  none: "head link meta script style template title noscript datalist",
  inline: "a abbr b br canvas cite code em i img kbd label mark q s small span strong sub sup svg time u video",
  "inline-block": "button input meter progress select textarea",
  "list-item": "li", table: "table", "table-row": "tr", "table-cell": "td th",
}).flatMap(([display, tags]) => tags.split(" ").map((tag) => [tag, display] as const));
const displayOfTag = new Map(tagsShownAs);

function displayOf(element: Element): string {
  const hidden = element.hasAttribute("hidden") || (element.localName === "dialog" && !element.hasAttribute("open"));
  return specified(element, "display") || (hidden ? "none" : (displayOfTag.get(element.localName) ?? "block"));
}

export const isDisplayed = (element: Element): boolean => displayOf(element) !== "none";
export const isBlock = (element: Element): boolean => !displayOf(element).startsWith("inline");

const inherited = /^(--|color$|font|line-height|letter-spacing|visibility|cursor|pointer-events|direction|text-align|white-space|fill$|stroke$)/;

function computedColor(text: string): string {
  // d3 reads only the notation with commas.
  const color = rgb(text.replace(/^(rgb|hsl)a?\(\s*([\d.]+)(?:deg)?\s+(\S+)\s+([^\s/)]+)\s*(?:\/\s*([\d.]+)\s*)?\)$/, "$1a($2,$3,$4,$5)").replace(",)", ",1)"));
  return color.opacity === 0 ? "rgba(0, 0, 0, 0)" : color.displayable() ? color.formatRgb() : text;
}

/** A property's value, inherited and with its variables filled in. `depth` ends a cycle of those. */
function resolved(element: Element, name: string, depth = 0): string {
  let value = specified(element, name);
  if (!value && name === "background-color") value = /^(#\w+|(rgb|hsl|var)a?\([^)]*\)|white|black)$/.exec(specified(element, "background"))?.[0] ?? "";
  if (value === "inherit" || (!value && inherited.test(name))) return element.parentElement ? resolved(element.parentElement, name, depth) : "";
  if (!value.includes("var(") || depth > 8) return value;
  return value.replace(/var\(\s*(--[\w-]+)\s*(?:,((?:\([^)]*\)|[^)])*))?\)/g, (_, variable: string, fallback: string = "") => resolved(element, variable, depth + 1) || fallback.trim());
}

/** The z-index that a class of Tailwind's gives. Radix copies it to the box that places a menu. */
function layerOf(element: Element): string | undefined {
  const match = /(?:^|\s)!?(-?)z-(?:(\d+)|\[(-?\d+)\])!?(?:\s|$)/.exec(element.getAttribute("class") ?? "");
  return match ? match[1] + (match[2] ?? match[3]) : undefined;
}

/** A live page gives some values as its browser has them. */
export const computed: { real?: (element: Element, name: string) => string | undefined } = {};

function computedValue(element: HTMLElement, name: string): string {
  const real = computed.real?.(element, name);
  if (real !== undefined) return real;
  if (name === "width" || name === "height") return element.getBoundingClientRect()[name] + "px";
  if (name === "display") return displayOf(element);
  const own = resolved(element, name) || (name === "z-index" && layerOf(element)) || initial[name];
  if (name.startsWith("--")) return own ?? "";
  if (own && name === "transform") return own === "none" ? own : String(new Matrix(own));
  if (own && name.endsWith("color")) return computedColor(own);
  if (own) return own === "0" && /^(margin|padding|left|top|right|bottom)/.test(name) ? "0px" : own.replace(/^([\d.]+)rem$/, (_, size: string) => `${Number(size) * 16}px`);
  if (name.endsWith("color")) return initial.color;
  if (/^(margin|padding|border.*width)/.test(name)) return "0px";
  if (/-(duration|delay)$/.test(name)) return "0s";
  if (name.startsWith("overflow")) return "visible";
  return /^(animation-name|transform|translate|scale|rotate|perspective|filter|backdrop-filter)$/.test(name) ? "none" : "";
}

const styles = Symbol("style");

define(Element.prototype as Element & { [styles]?: Declaration }, {
  get style(): Declaration {
    return (this[styles] ??= new Proxy(new Declaration(this), inline));
  },
  set style(text: unknown) {
    this.setAttribute("style", `${text}`);
  },
});

define(globalThis, {
  CSSStyleDeclaration: Declaration,
  CSS: { supports: () => true, escape: (text: string) => String(text).replace(/[^\w\u0080-\uffff-]/g, "\\$&") },
  getComputedStyle(element: HTMLElement) {
    if (!(element instanceof Element)) {
      throw new TypeError("Failed to execute 'getComputedStyle' on 'Window': parameter 1 is not of type 'Element'.");
    }
    const getPropertyValue = (name: string) => computedValue(element, name);
    return new Proxy({ getPropertyValue }, {
      get(style, key) {
        if (typeof key === "symbol" || key in style) return Reflect.get(style, key);
        const name = cssName(key);
        // A class of Tailwind's, an animation or a shorthand may give it another value.
        if (!/^(width|height|display)$/.test(name) && !resolved(element, name)) gaveArtifactMadeUp(`the computed "${name}", which is only a default here`);
        return getPropertyValue(name);
      },
    });
  },
});
