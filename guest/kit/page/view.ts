// Shows checked deltas. Nothing here parses markup: elements are made one by one.
import { ROOT, type Styles, type WireElement } from "../src/live/protocol";
import type { Canvases } from "./canvas";
import { type Fields, unscroll } from "./fields";
import type { Sheets } from "./sheets";

const SVG = "http://www.w3.org/2000/svg";

type Shown = HTMLElement | SVGElement;

function attrsOf(list: string[] = []): Map<string, string> {
  const attrs = new Map<string, string>();
  for (let i = 0; i < list.length; i += 2) attrs.set(list[i], list[i + 1]);
  return attrs;
}

export class View {
  private readonly elements = new Map<number, Shown>();
  private readonly ids = new WeakMap<EventTarget, number>();
  private readonly attrs = new WeakMap<Shown, Map<string, string>>();

  /** The style that each element had before an entry that has not ended. */
  private readonly earlier = new Map<Shown, string>();

  constructor(
    host: HTMLElement,
    private readonly sheets: Sheets,
    private readonly fields: Fields,
    private readonly canvases: Canvases,
  ) {
    this.elements.set(ROOT, sheets.body);
    // Behind a modal the root takes no pointer events, and they land on the shadow's host.
    this.ids.set(sheets.body, ROOT).set(sheets.html, ROOT).set(host, ROOT);
  }

  element(id: number): Shown | undefined {
    return this.elements.get(id);
  }

  id(target: EventTarget | null): number | undefined {
    return target ? this.ids.get(target) : undefined;
  }

  /** Whether the component has set this attribute. The browser sets some by itself. */
  wasGiven(element: Element, name: string): boolean {
    return this.attrs.get(element as Shown)?.has(name) ?? false;
  }

  /** Where a link leads. */
  href(link: Element): string {
    return this.attrs.get(link as Shown)?.get("href") ?? "";
  }

  /** Applies a delta, and the styles that came with it. */
  apply(set: WireElement[], gone: number[], styles?: Styles): void {
    if (styles) {
      this.sheets.set(styles);
      this.setAttrs(this.sheets.html, attrsOf(styles.root));
    }
    for (const id of gone) {
      const element = this.elements.get(id);
      if (element) this.fields.forget(element);
      this.elements.delete(id);
    }
    const changed = set.map((wire) => {
      const element = this.elements.get(wire.id) ?? this.create(wire);
      const attrs = attrsOf(wire.attrs);
      this.fields.want(element, attrs);
      this.setAttrs(element, attrs);
      return element;
    });
    // Outer elements come first, so no move can put an element inside itself.
    set.forEach((wire, i) => this.setKids(changed[i], wire.kids ?? []));
  }

  /**
   * Applies a delta from the middle of an entry, and lets `look` see it. Code often sets a style only to measure, as with
   * `height: auto`. A browser would not paint that, so elements get their earlier styles back until the entry ends.
   */
  applyMidway(set: WireElement[], gone: number[], styles: Styles | undefined, look: () => void): void {
    this.showStyles(true);
    for (const { id } of set) {
      const element = this.elements.get(id);
      if (element && !this.earlier.has(element)) this.earlier.set(element, this.styleOf(element));
    }
    this.apply(set, gone, styles);
    look();
    this.showStyles(false);
  }

  /** Comes before an entry's last delta, whose transitions start from the styles that were measured. */
  endMidway(): void {
    if (this.showStyles(true)) this.sheets.html.getBoundingClientRect();
    this.earlier.clear();
  }

  private styleOf(element: Shown): string {
    return this.attrs.get(element)?.get("style") ?? "";
  }

  /** Says whether that changed any. */
  private showStyles(latest: boolean): boolean {
    const differing = [...this.earlier].filter(([element, style]) => style !== this.styleOf(element));
    for (const [element, style] of differing) element.style.cssText = this.sheets.fit("style", latest ? this.styleOf(element) : style);
    return differing.length > 0;
  }

  private create({ id, tag, svg, attrs }: WireElement): Shown {
    const element = svg ? document.createElementNS(SVG, tag) : tag === "canvas" ? this.canvases.named(attrs ?? []) : document.createElement(tag);
    // Otherwise the browser would offer the user's saved addresses and cards.
    if (tag === "input" || tag === "textarea" || tag === "select") element.setAttribute("autocomplete", "off");
    this.elements.set(id, element);
    this.ids.set(element, id);
    return element;
  }

  private setAttrs(element: Shown, attrs: Map<string, string>): void {
    const old = this.attrs.get(element);
    for (const name of old?.keys() ?? []) if (!attrs.has(name)) element.removeAttribute(name);
    for (const [name, value] of attrs) {
      if (old?.get(name) === value) continue;
      // The CSP refuses a style attribute, but not the style object.
      if (name === "style") element.style.cssText = this.sheets.fit(name, value);
      // A browser connects to a link's host as soon as the link is pressed, so the real URL stays here.
      else element.setAttribute(name, name === "href" ? "#" : this.sheets.fit(name, value));
    }
    if (old?.get("style") !== attrs.get("style")) unscroll(element);
    this.attrs.set(element, attrs);
  }

  private setKids(parent: Shown, kids: (number | string)[]): void {
    const texts = [...parent.childNodes].filter((node) => node instanceof Text).reverse();
    const wanted = kids.map((kid): Node => {
      if (typeof kid === "number") return this.elements.get(kid) as Shown;
      const text = texts.pop() ?? new Text();
      if (text.data !== kid) text.data = kid;
      return text;
    });
    const keep = new Set(wanted);
    for (const node of [...parent.childNodes]) if (!keep.has(node)) node.remove();

    // Moving an element takes its focus and caret, so the others move around the one that has them.
    const focused = (parent.getRootNode() as ShadowRoot).activeElement;
    let next = parent.firstChild;
    for (const node of wanted) {
      if (node === next || (node.parentNode === parent && node.contains(focused))) next = node.nextSibling;
      else parent.insertBefore(node, next);
    }
  }
}
