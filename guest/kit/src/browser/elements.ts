// The properties of elements that only mirror their attributes, and those of links.
import { define } from "./define";

const attributeOf: Record<string, string | undefined> = { defaultValue: "value", defaultChecked: "checked", defaultSelected: "selected", htmlFor: "for" };

/** Gives classes properties that mirror the attributes of the same names. A number is the default of a numeric one. */
export function reflect(classes: { prototype: Element }[], kind: "text" | "flag" | number, names: string): void {
  for (const name of names.split(" ")) {
    const attribute = attributeOf[name] ?? name.replace(/^aria/, "aria-");
    for (const { prototype } of classes) {
      define(prototype, {
        get [name]() {
          const text = this.getAttribute(attribute);
          return kind === "flag" ? text !== null : kind === "text" ? (text ?? "") : text ? parseFloat(text) : kind;
        },
        set [name](value: unknown) {
          if (kind === "flag" && !value) this.removeAttribute(attribute);
          else this.setAttribute(attribute, kind === "flag" ? "" : `${value}`);
        },
      });
    }
  }
}

reflect([HTMLElement], "text", "ariaLabel ariaExpanded ariaHidden ariaPressed ariaSelected ariaChecked inputMode");
reflect([HTMLInputElement, HTMLTextAreaElement], -1, "maxLength minLength");
reflect([HTMLTextAreaElement], 2, "rows");
reflect([HTMLTextAreaElement], 20, "cols");
reflect([HTMLProgressElement, HTMLMeterElement], 0, "value min");
reflect([HTMLProgressElement, HTMLMeterElement], 1, "max");
reflect([HTMLTableCellElement], 1, "colSpan rowSpan");
reflect([HTMLOListElement], 1, "start");
reflect([HTMLOptGroupElement], "text", "label");
reflect([HTMLOptGroupElement], "flag", "disabled");
reflect([HTMLImageElement], "text", "loading");
reflect([HTMLAnchorElement], "text", "download");

define(HTMLOutputElement.prototype, {
  get value(): string {
    return this.textContent ?? "";
  },
  set value(value: string) {
    this.textContent = value;
  },
});

const addressOf = (link: Element) => (link.hasAttribute("href") ? URL.parse(link.getAttribute("href") ?? "", location.href) : null);

define(HTMLAnchorElement.prototype, {
  get href(): string {
    const written = this.getAttribute("href") ?? "";
    return /^(data|blob):/.test(written) ? written : (addressOf(this)?.href ?? written);
  },
  set href(url: string) {
    this.setAttribute("href", url);
  },
  get text(): string {
    return this.textContent ?? "";
  },
  set text(text: string) {
    this.textContent = text;
  },
});
for (const part of ["origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"] as const) {
  define(HTMLAnchorElement.prototype, {
    get [part](): string {
      return addressOf(this)?.[part] ?? "";
    },
    set [part](value: string) {
      const url = addressOf(this);
      if (url && Reflect.set(url, part, value)) this.setAttribute("href", url.href);
    },
  });
}
