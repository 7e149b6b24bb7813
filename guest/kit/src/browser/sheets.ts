// The cascade of a page's own <style> elements: what they declare for each element.
import { testOf } from "./selectors";
import { matchesMedia } from "./viewport";
import { tree } from "./watch";

interface Candidate {
  selector: string;
  rule: Rule;
  /** Specificity, and then order. */
  rank: number;
}

interface Rule {
  selectors: string[];
  body: string;
  declarations?: [string, string][];
}

/** The properties that a style attribute or a rule sets. */
export function declarationsOf(text: string): [name: string, value: string][] {
  return [...text.matchAll(/([\w-]+)\s*:\s*((?:\([^)]*\)|"[^"]*"|[^;])+)/g)].map(([, name, value]) => [name, value.trim()]);
}

const splitList = (list: string) => list.match(/(?:\([^)]*\)|\[[^\]]*\]|[^,])+/g)?.map((part) => part.trim()) ?? [];

/** The rules that apply on our screen, with nested ones flattened. */
function rulesOf(css: string): Rule[] {
  const rules: Rule[] = [];
  // The blocks that are open. One that does not apply is undefined.
  const open: (Rule | undefined)[] = [{ selectors: [], body: "" }];
  for (const [, text, brace] of css.replace(/\/\*[^]*?(\*\/|$)/g, "").matchAll(/((?:[^{}"]+|"[^"\n]*"?)*)([{}]|$)/g)) {
    const outer = open.at(-1);
    if (brace !== "{") {
      if (outer) outer.body += text;
      if (open.length > 1) open.pop();
      continue;
    }
    const start = text.lastIndexOf(";") + 1;
    const head = text.slice(start).trim();
    let selectors: string[] | undefined;
    if (outer) {
      outer.body += text.slice(0, start);
      const parents = outer.selectors;
      if (head[0] === "@") selectors = /^@(supports|layer)/.test(head) || (head.startsWith("@media") && matchesMedia(head.slice(6))) ? parents : undefined;
      else if (parents.length === 0) selectors = splitList(head);
      else selectors = splitList(head).flatMap((own) => parents.map((parent) => (own.includes("&") ? own.replaceAll("&", parent) : `${parent} ${own}`))).slice(0, 100);
    }
    const rule = selectors && { selectors, body: "" };
    if (rule) rules.push(rule);
    open.push(rule);
  }
  return rules;
}

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

function specificity(selector: string): number {
  const counted = selector.replace(/:where\([^)]*\)|:(not|is|has)(?=\()/g, "").replace(/\[[^\]]*\]/g, ".a");
  return count(counted, /#/g) * 10_000 + count(counted, /[.:]/g) * 100 + count(counted, /(^|[\s>+~(])[a-z]/gi);
}

function keyOf(selector: string): string {
  if (selector.includes("\\")) return "*";
  const last = /[^\s>+~]*$/.exec(selector.replace(/\[[^\]]*\]|\([^]*\)/g, ""))?.[0] ?? "";
  return /[#.][\w-]+(?![^#.:])/.exec(last)?.[0] ?? /^[a-z][\w-]*/i.exec(last)?.[0].toLowerCase() ?? "*";
}

/** By what a selector's last part needs of an element: "#id", ".class", a tag or "*". */
function indexOf(rules: Rule[]): Map<string, Candidate[]> {
  const byKey = new Map<string, Candidate[]>();
  rules.forEach((rule, order) => {
    for (const selector of rule.selectors) {
      if (selector.includes(":") && unmodelled.test(selector.replace(/:not\(:hover\)/g, ""))) continue;
      const key = keyOf(selector);
      if (!byKey.has(key)) byKey.set(key, []);
      byKey.get(key)?.push({ selector, rule, rank: specificity(selector) * 1e6 + order });
    }
  });
  return byKey;
}

/** A rule for a state that we don't model applies to nothing. */
const unmodelled = /::|:-|:(before|after|hover|active|visited|dir|state|in-range|out-of-range|default|first-l|host)/;

const elements: Element[] = [];
const assumed: string[] = [];
let texts: string[] = [];
let index = new Map<string, Candidate[]>();
let cascaded = new Map<Element, Declared>();
let seen = NaN;

function refresh(): void {
  seen = tree.version;
  cascaded = new Map();
  const applied = elements.filter((style) => style.getRootNode() === document && matchesMedia(style.getAttribute("media") ?? ""));
  const now = [...assumed, ...applied.map((style) => (style.firstChild === style.lastChild ? style.firstChild?.nodeValue : style.textContent) ?? "")];
  if (now.length !== texts.length || now.some((text, i) => text !== texts[i])) [texts, index] = [now, indexOf(now.flatMap(rulesOf))];
}

/** Values by property. One that is !important keeps that word. */
export type Declared = Map<string, string>;
const none: Declared = new Map();
export const isImportant = (value: string | undefined) => value !== undefined && value.endsWith("!important");

/** What the style sheets declare for an element. */
export function declared(element: Element): Declared {
  if (elements.length + assumed.length === 0) return none;
  if (seen !== tree.version) refresh();
  let values = cascaded.get(element);
  if (values) return values;
  const { id, className } = element;
  const keys = ["*", element.localName, "#" + id, ...(className ? className.split(/\s+/).map((name) => "." + name) : [])];
  const matched = keys.flatMap((key) => index.get(key) ?? []).filter(({ selector }) => testOf(selector)?.(element));
  values = matched.length > 0 ? new Map() : none;
  for (const { rule } of matched.sort((a, b) => a.rank - b.rank)) {
    for (const [name, value] of (rule.declarations ??= declarationsOf(rule.body))) {
      if (isImportant(value) || !isImportant(values.get(name))) values.set(name, value);
    }
  }
  cascaded.set(element, values);
  return values;
}

/** Adds rules before the page's own, for a style sheet that we know and don't load. */
export function assumeRules(css: string): void {
  assumed.push(css);
  seen = NaN;
}

/** Makes <style> elements count from now on. It needs watchTree. */
export function applySheets(): void {
  tree.created.push((element) => element.localName === "style" && elements.push(element));
}
