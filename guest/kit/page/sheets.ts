// Styles a component's shadow tree, which has an <html> and a <body> of its own, as if its box were the window.
import type { Styles } from "../src/live/protocol";
import theme from "../src/ui/theme.css";
import { coloured, recolour } from "./colours";
import { type Compiler, forShadow, newCompiler } from "./tailwind";

// A compiler keeps every name that it has seen, and a component may make new ones for ever.
const MAX_CLASSES = 20_000;

// The top layer would be over the page's bar, so a modal dialog only looks and acts like one.
const modal = `dialog[data-modal] { position: fixed; inset: 0; z-index: 2147483647; overflow: auto; max-width: 90%; max-height: 90%; outline: 100vmax solid #0004 }
  dialog[data-modal]::before { content: ""; position: fixed; inset: 0; z-index: -1 }`;

const base = (page: boolean) => `@layer window { html { display: flow-root; ${page ? "min-height" : "height"}: 100% }
  html, body { outline: none } ${page ? "" : "body { min-height: 100% }"} ${modal} }`;

/** What a browser takes from the root, or else the body, and gives to the window. */
const backgrounds = ["color", "image", "size", "position", "repeat"].map((part) => `background-${part}`);
const scrolling = ["scroll-behavior", "scroll-padding-top", "scroll-snap-type"];

// Registered, so that they are lengths by the time that they pass into the component's own containers.
for (const [name, initialValue] of [["--cb-vh", "0px"], ["--cb-rem", "16px"]]) CSS.registerProperty({ name, syntax: "<length>", inherits: true, initialValue });

export function sheetOf(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

/** The window is taller than the box, and its root is not the component's. */
function inBoxUnits(values: string): string {
  return values.replace(/"[^"]*"|'[^']*'|(?<![\w.#-])([+-]?[\d.]+)(?:[dsl]?(vh|vmin|vmax)|rem)(?![\w-])/gi, (text, size?: string, unit?: string) => {
    if (!size) return text;
    const one = !unit ? "var(--cb-rem)" : unit.length === 2 ? "var(--cb-vh)" : `${unit.slice(1)}(1vw, var(--cb-vh))`;
    return `calc(${size} * ${one})`;
  });
}

export class Sheets {
  readonly html = document.createElement("html");
  readonly body = document.createElement("body");
  private readonly shadow: ShadowRoot;
  private readonly utilities = sheetOf("");
  private readonly lifted = sheetOf("");
  private readonly classes = new Set<string>();
  /** The theme's variables that the component sets for itself. */
  private readonly own = new Set<string>();
  private parsed = new Map<string, CSSStyleSheet>();
  private styles: Styles = {};
  private themed = "";
  private stale = false;
  private rootsSeen = "";

  constructor(
    private readonly host: HTMLElement,
    private compile: Compiler,
    private readonly refuse: (what: string) => void,
  ) {
    this.shadow = host.attachShadow({ mode: "open" });
    this.shadow.append(this.html);
    this.html.append(this.body);
    host.style.setProperty("--cb-vh", "1cqh");
    // A click beside the body is for the body, as keys then are.
    this.html.tabIndex = this.body.tabIndex = -1;
    this.html.addEventListener("focus", () => this.body.focus({ preventScroll: true }));
    new ResizeObserver(() => requestAnimationFrame(() => this.lift())).observe(host);
  }

  /** Fits the value of an element's attribute, and notes its classes. */
  fit(name: string, value: string): string {
    if (name === "class") for (const one of value.split(" ")) this.noteClass(one);
    if (name === "style") this.noteVariables(value);
    if (!coloured.includes(name)) return value;
    return this.recolour(name === "style" ? inBoxUnits(value) : value);
  }

  /** Takes checked styles in place of the last. It comes before the tree's change, and `settle` after. */
  set(styles: Styles): void {
    this.styles = styles;
    const { sheets = [], page = false, tailwind, theme: variables = [] } = styles;
    for (const text of sheets) this.noteVariables(text);
    const texts = [base(page), ...sheets];
    this.parsed = new Map(texts.map((text) => [text, this.parsed.get(text) ?? sheetOf(this.fitSheet(text))]));
    const all = texts.map((text) => this.parsed.get(text) as CSSStyleSheet);
    // Tailwind's script puts its sheet after a page's own. An app has it before a component's.
    if (tailwind) all.splice(page ? all.length : 1, 0, this.utilities);
    this.shadow.adoptedStyleSheets = [...all, this.lifted];
    this.stale ||= this.utilities.cssRules.length === 0;
    this.rootsSeen = "";

    const themed = variables.map((part, i) => part + (i % 2 ? ";" : ":")).join("");
    if (themed === this.themed) return;
    this.themed = themed;
    void newCompiler(themed).then((compile) => {
      if (themed !== this.themed) return;
      [this.compile, this.stale] = [compile, true];
      this.settle();
    });
  }

  settle(): void {
    if (this.stale && this.styles.tailwind) {
      this.utilities.replaceSync(this.fitSheet(forShadow(this.compile([...this.classes]))));
      [this.stale, this.rootsSeen] = [false, ""];
    }
    const roots = [this.html, this.body].map((root) => [...root.attributes].map(({ name, value }) => name + value)).join();
    if (roots === this.rootsSeen || !this.host.isConnected) return;
    this.rootsSeen = roots;
    this.lift();
  }

  private noteClass(name: string): void {
    if (this.classes.size > MAX_CLASSES || this.classes.has(name)) return;
    this.stale = true;
    if (this.classes.add(name).size > MAX_CLASSES) this.refuse("class: new names past the first 20,000 get no Tailwind styles");
  }

  private recolour(css: string): string {
    return recolour(css, (name) => this.own.has(name));
  }

  private noteVariables(css: string): void {
    for (const [, name] of css.matchAll(/(?<![\w-])(--[\w-]+):/g)) if (theme.includes(`${name}:`)) this.own.add(name);
  }

  /** A checked sheet has no brace or semicolon in a string. `:nth-child(n)` has the weight of `:root`. */
  private fitSheet(css: string): string {
    return css.replace(/[^{};]*[{};]/g, (part) =>
      part.endsWith("{") ? part.replace(/"[^"]*"|\\.|(:root)(?![\w-])/gi, (text, root?: string) => (root ? ":where(html):nth-child(n)" : text)) : this.recolour(inBoxUnits(part)),
    );
  }

  /** Moves the background, the overflow and the size of a rem from the component's roots to its window. */
  private lift(): void {
    const { style } = this.host;
    if (!this.host.isConnected) return;
    const still = "html, body { transition: none !important }";
    this.lifted.replaceSync(still);
    style.removeProperty("--cb-rem");
    const [html, body] = [getComputedStyle(this.html), getComputedStyle(this.body)];
    const rem = html.fontSize;
    style.setProperty("--cb-rem", rem);
    const painter = html.backgroundImage !== "none" || html.backgroundColor !== "rgba(0, 0, 0, 0)" ? html : body;
    const scroller = html.overflow === "visible" ? body : html;
    // A background that moves has to stay where its animation is.
    const moves = painter.animationName !== "none";
    const lifts = [
      ...backgrounds.map((name) => [name, painter.getPropertyValue(name)]),
      ["background-attachment", painter.backgroundAttachment.includes("fixed") ? "scroll" : "local"],
      ...scrolling.map((name) => [name, html.getPropertyValue(name)]),
      ...["overflow-x", "overflow-y"].map((name) => [name, /hidden|clip/.test(scroller.getPropertyValue(name)) ? "hidden" : "auto"]),
    ];
    for (const [name, value] of lifts) style.setProperty(name, value, "important");
    const tag = (computed: CSSStyleDeclaration) => (computed === html ? "html" : "body");
    // The default is left a keyword, from which monospace text gets its smaller size.
    const size = rem === "16px" ? "" : `html { font-size: ${rem} !important }`;
    // An important rule in the first layer beats all others.
    this.lifted.replaceSync(`@layer window { ${size} ${tag(scroller)} { overflow: visible !important }
      ${moves ? "" : `${tag(painter)} { background: none !important }`} } ${still}`);
  }
}
