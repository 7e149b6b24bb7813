// Finds what styles the tree from outside it: style sheets, the attributes of <html>, and Tailwind.
import { define } from "../browser/define";
import { accepted } from "../html/libraries";
import { refuse } from "./outbox";
import { forBrowser, mounted } from "./page";
import type { Styles } from "./protocol";
import { themeOf } from "./theme";

/** The supervisor drops what is past this. Dropping it here keeps the message within its cap. */
const MAX_TEXT = 256 << 10;

/** Tags that show nothing, and that a page has done with. */
const unseen = new Set(["script", "noscript", "template", "meta", "title", "base"]);

/** The libraries that are not run, and that nobody would miss. */
const unmissed = /tailwindcss|^(react-is|es-module-shims|google-tag)$/;

/** The text of each sheet whose rules a script has changed. It is undefined until it is written again. */
const edited = new WeakMap<CSSStyleSheet, string | undefined>();
const sheetOf = new WeakMap<Element, { sheet: CSSStyleSheet; text: string | null }>();
const told = new Set<string>();
let inBody: Element[] = [];
let last: string[] = [];

/** The sheets that Sonner and Vaul add as they load, each by an attribute that shows the library to be in use. */
const librarySheets = new Map([["data-sonner-toaster", ""], ["data-vaul-drawer", ""]]);
const needed: string[] = [];

/** Takes those sheets out of the image's document, where every artifact would have them. */
export function takeLibrarySheets(): void {
  for (const sheet of document.head.querySelectorAll("style")) {
    for (const mark of librarySheets.keys()) if (sheet.textContent?.includes(`[${mark}]`)) librarySheets.set(mark, sheet.textContent);
    sheet.remove();
  }
}

/** Looks at the attributes of an element that enters the tree. */
export function noteLibraries(attrs: string[]): void {
  for (let i = 0; i < attrs.length; i += 2) {
    const sheet = librarySheets.get(attrs[i]);
    if (sheet && librarySheets.delete(attrs[i])) needed.push(sheet);
  }
}

/** Libraries of CSS in JavaScript add rules to a sheet, and leave its element empty. */
export function installSheets(): void {
  const parsed = Object.getOwnPropertyDescriptor(HTMLStyleElement.prototype, "sheet")?.get as () => CSSStyleSheet;
  define(HTMLStyleElement.prototype, {
    get sheet(): CSSStyleSheet {
      const sheet = parsed.call(this);
      if (sheetOf.get(this)?.sheet === sheet) return sheet;
      sheetOf.set(this, { sheet, text: this.textContent });
      for (const name of ["insertRule", "deleteRule"] as const) {
        const change = sheet[name] as (...args: unknown[]) => unknown;
        define(sheet, { [name]: (...args: unknown[]) => (edited.set(sheet, undefined), change.apply(sheet, args)) });
      }
      return sheet;
    },
  });
}

/** Takes an element that the tree's walk met, if it is not one to show. */
export function setAside(element: Element): boolean {
  const tag = element.localName;
  if (tag === "style" || tag === "link") return inBody.push(element) > 0;
  return mounted.page && unseen.has(tag) && !(element instanceof SVGElement && tag === "title");
}

function textOf(style: Element): string {
  let text = (style.firstChild === style.lastChild ? style.firstChild?.nodeValue : style.textContent) ?? "";
  const known = sheetOf.get(style);
  if (known && edited.has(known.sheet) && known.text === text) {
    text = edited.get(known.sheet) ?? Array.from(known.sheet.cssRules, (rule) => rule.cssText).join("\n");
    edited.set(known.sheet, text);
  }
  const media = style.getAttribute("media");
  return media ? `@media ${media}{${text}}` : text;
}

function tell(loss: string): void {
  if (!told.has(loss)) refuse(loss);
  told.add(loss);
}

/** Says whether a link is to Tailwind's own sheet. No other is loaded. */
function linksTailwind(link: Element): boolean {
  const url = link.getAttribute("href") ?? "";
  if (!/stylesheet/i.test(link.getAttribute("rel") ?? "")) return false;
  if (url.includes("tailwind")) return true;
  tell(`<link>: the style sheet "${url.slice(0, 200)}" is not loaded`);
  return false;
}

/** The styles, if they have changed. The tree must have been walked just before. */
export function changedStyles(): Styles | undefined {
  const elements: Element[] = [];
  for (let child = document.head?.firstElementChild; child; child = child.nextElementSibling) elements.push(child);
  for (const name of accepted) if (!unmissed.test(name)) tell(`<script>: ${name} is not run, so nothing of it shows`);
  const sheets = [...needed];
  let tailwind = !mounted.page || accepted.has("tailwindcss") || accepted.has("@tailwindcss/browser");
  let room = needed.reduce((left, text) => left - text.length, MAX_TEXT);
  for (const element of elements.concat(inBody)) {
    if (element.localName === "link") tailwind = linksTailwind(element) || tailwind;
    const text = element.localName === "style" ? textOf(element) : "";
    if (text.length > room) tell("<style>: styles past 256 KiB in all are dropped");
    else if (text !== "") room -= sheets[sheets.push(text) - 1].length;
  }
  inBody = [];
  const html = document.documentElement;
  const root = forBrowser(html?.getAttributeNames().flatMap((name) => [name, html.getAttribute(name) ?? ""]) ?? []);
  const { theme, keyframes } = themeOf(mounted.page && tailwind ? Reflect.get(globalThis, "tailwind") : undefined);
  if (keyframes) sheets.push(keyframes);

  const now = [`${tailwind} ${root.length} ${theme.length}`, ...root, ...theme, ...sheets];
  if (now.length === last.length && now.every((part, i) => part === last[i])) return undefined;
  last = now;
  return { sheets, root, page: mounted.page, tailwind, theme };
}
