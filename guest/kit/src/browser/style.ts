// Inline styles, kept in step with the style attribute. No style sheet is applied.
import { define } from "./define";

const hyphenated = new Map<string, string>();

function cssName(name: string): string {
  let css = hyphenated.get(name);
  if (css === undefined) {
    css = name.startsWith("--") ? name : name === "cssFloat" ? "float" : name.replace(/[A-Z]/g, "-$&").toLowerCase();
    hyphenated.set(name, css);
  }
  return css;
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
      const rules = text.matchAll(/([\w-]+)\s*:\s*((?:\([^)]*\)|"[^"]*"|[^;])+)/g);
      this.#values = new Map([...rules].map(([, name, value]) => [name, value.trim()]));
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
    return this.#current().get(name) ?? "";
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
  display: "block", position: "static", visibility: "visible", opacity: "1", direction: "ltr", color: "rgb(0, 0, 0)",
  "background-color": "rgba(0, 0, 0, 0)", "box-sizing": "border-box", "font-size": "16px", "font-family": "sans-serif",
  "font-weight": "400", "line-height": "24px", "letter-spacing": "normal", "pointer-events": "auto",
};

function computedValue(element: HTMLElement, name: string): string {
  if (name === "width" || name === "height") return element.getBoundingClientRect()[name] + "px";
  const own = element.style.getPropertyValue(name) || initial[name];
  if (own) return own;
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
      get: (style, key) => (typeof key === "symbol" || key in style ? Reflect.get(style, key) : getPropertyValue(cssName(key))),
    });
  },
});
