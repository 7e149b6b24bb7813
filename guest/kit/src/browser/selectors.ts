// Selectors, compiled once each. They refuse what a browser refuses, such as "#" or `#${row.id}` with a digit first.
import { compile, type Options } from "css-select";
import { define } from "./define";
import { lack } from "./page";

type Test = (element: Element) => boolean;

/** An array with none of an array's methods that a browser's list lacks. */
class StaticList {
  item(index: number): unknown {
    return (this as unknown as unknown[])[index] ?? null;
  }
  get [Symbol.toStringTag](): string {
    return "NodeList";
  }
}
const { forEach, entries, keys, values } = Array.prototype;
define(StaticList.prototype, { forEach, entries, keys, values, [Symbol.iterator]: values });
// childNodes is linkedom's list, which is an array.
const ArrayList = NodeList;
define(StaticList, { [Symbol.hasInstance]: (value: object) => value instanceof ArrayList || Object.prototype.isPrototypeOf.call(StaticList.prototype, value) });
define(globalThis, { NodeList: StaticList });

const isTag = (node: Node): node is Element => node.nodeType === 1;
const childrenOf = (node: Node) => node.childNodes as unknown as Node[];

const adapter: NonNullable<Options<Node, Element>["adapter"]> = {
  isTag,
  getAttributeValue: (element, name) => attributeOf(element, name)?.value,
  hasAttrib: (element, name) => attributeOf(element, name) !== null,
  getChildren: childrenOf,
  getName: (element) => element.localName.toLowerCase(),
  getParent: (element) => element.parentNode,
  getSiblings: (node) => (node.parentNode ? childrenOf(node.parentNode) : [node]),
  prevElementSibling: (node) => (node as Element).previousElementSibling,
  getText: (node) => (node.nodeType === Node.COMMENT_NODE ? "" : (node.textContent ?? "")),
  removeSubsets: (nodes) => nodes,
};

/** The selector's names come in lower case, and those of SVG and XML need not be. */
function attributeOf(element: Element, name: string): Attr | null {
  const found = element.getAttributeNode(name);
  if (found || element instanceof HTMLElement || name === "class" || name === "id") return found;
  return element.getAttributeNode(element.getAttributeNames().find((own) => own.toLowerCase() === name) ?? "");
}

const field = (element: Element) => element as HTMLInputElement;
const focused = (element: Element) => element === document.activeElement && element !== document.body;
// css-select reads how many arguments a test takes.
const never: Test = (element) => !element;
const pseudos: Record<string, Test> = {
  "-ticked": (element) => (element instanceof HTMLOptionElement ? isChosen(element) : element.localName === "input" && field(element).checked),
  focus: focused,
  "focus-visible": focused,
  "focus-within": (element) => document.activeElement !== document.body && element.contains(document.activeElement),
  invalid: (element) => element.matches("input,select,textarea,form") && !field(element).checkValidity(),
  valid: (element) => element.matches("input,select,textarea,form") && field(element).checkValidity(),
  "placeholder-shown": (element) => element.hasAttribute("placeholder") && field(element).value === "",
  indeterminate: (element) => field(element).indeterminate === true,
  target: (element) => element.id !== "" && "#" + element.id === location.hash,
  modal: (element) => element.localName === "dialog" && element.hasAttribute("open"),
  open: (element) => element.hasAttribute("open"),
  defined: () => true,
  ...Object.fromEntries(["-never", "fullscreen", "popover-open", "autofill", "user-invalid", "user-valid", "host"].map((name) => [name, never])),
};

function isChosen(option: HTMLOptionElement): boolean {
  const select = option.closest("select");
  return select ? [...select.selectedOptions].includes(option) : option.selected;
}

/** What is outside strings, attribute tests and escapes. */
const bare = (selector: string) => selector.replace(/\\[\da-f]{1,6} ?|\\.|"[^"]*"|'[^']*'/gi, "x").replace(/\[[^\]]*\]/g, "[]");
const malformed = /[#.](?![a-z_\u0080-\uffff]|-[^\d])|(^|,)\s*([>+~]|,|$)|[>+~]\s*(,|$)|[/?@!%;{}]|:(contains|icontains|eq|gt|lt|first|last|even|odd|visible|hidden|selected|parent|header|button|input|text|checkbox|radio|file|password|submit|reset|image|animated)(?![\w-])/i;
/** An attribute's value that needs quotes, as in [data-id=5]. */
const unquoted = /\[[\w-]+[~|^$*]?=\s*\d/;

function build(selector: string, scope?: Element): Test | undefined {
  const simple = /^([#.]?)([a-z_][\w-]*)$/i.exec(selector);
  if (simple) {
    const [, sign, name] = simple;
    const tag = name.toLowerCase();
    if (sign === "#") return (element) => element.getAttributeNode("id")?.value === name;
    if (sign === "") return (element) => element.localName === tag || element.localName === name;
    return (element) => {
      const classes = element.getAttributeNode("class")?.value;
      return classes !== undefined && classes.includes(name) && (classes === name || classes.split(/\s+/).includes(name));
    };
  }
  const outline = bare(selector);
  // The end of the text closes what is open.
  if (/\[[^\]"']*x$|\[[\w=-]+$/.test(outline)) return build(selector + "]", scope);
  if (/\([^)"']*\w$/.test(outline)) return build(selector + ")", scope);
  if (malformed.test(outline.replace(/:has\([^)]*\)/g, "")) || unquoted.test(selector.replace(/"[^"]*"|'[^']*'/g, '""'))) return undefined;
  const text = selector.replace(/\\.|"[^"]*"|'[^']*'|::[\w-]+(\([^)]*\))?|:(before|after|checked)(?![\w-])/g, (part) => (part[0] !== ":" ? part : part === ":checked" ? ":-ticked" : ":-never"));
  try {
    return compile<Node, Element>(text, { adapter, pseudos, cacheResults: false, relativeSelector: false, context: scope });
  } catch (error) {
    return /^(Unknown pseudo|Namespaced)/.test((error as Error).message) ? () => lack(`The selector "${selector}"`) : undefined;
  }
}

const compiled = new Map<string, Test | undefined>();
const maxCompiled = 2000;

/** The test for a selector, or undefined if it is not valid. */
export function testOf(selector: string): Test | undefined {
  if (compiled.size > maxCompiled) compiled.clear();
  if (!compiled.has(selector)) compiled.set(selector, build(selector));
  return compiled.get(selector);
}

function required(method: string, from: Node, value: unknown): Test {
  const selector = `${value}`;
  const test = selector.includes(":scope") ? build(selector, isTag(from) ? from : document.documentElement) : testOf(selector);
  if (!test) throw new DOMException(`Failed to execute '${method}': '${selector}' is not a valid selector.`, "SyntaxError");
  return test;
}

// linkedom keeps a tree as one chain, in which each parent has a node for its end.
const [next, end] = ["next", "end"].map((name) => Object.getOwnPropertySymbols(document.body).find((symbol) => symbol.description === name) as symbol);
interface Chained extends Element {
  [link: symbol]: Chained;
}

/** The elements under a node that pass a test, in order. */
export function descendants(root: Node, test: Test, most = Infinity): Element[] {
  const found: Element[] = [];
  const last = (root as Chained)[end];
  for (let node = (root as Chained)[next]; node !== last; node = node[next]) {
    if (node.nodeType === 1 && test(node) && found.push(node) >= most) break;
  }
  return found;
}

for (const prototype of [Element.prototype, Document.prototype, DocumentFragment.prototype, ShadowRoot.prototype]) {
  define(prototype as Node, {
    querySelector(selector: string): Element | null {
      return descendants(this, required("querySelector", this, selector), 1)[0] ?? null;
    },
    querySelectorAll(selector: string): unknown {
      return Object.setPrototypeOf(descendants(this, required("querySelectorAll", this, selector)), StaticList.prototype);
    },
  });
}

function nearest(element: Element | null, test: Test): Element | null {
  while (element && !test(element)) element = element.parentElement;
  return element;
}

define(Element.prototype, {
  matches(selector: string): boolean {
    return required("matches", this, selector)(this);
  },
  closest(selector: string): Element | null {
    return nearest(this, required("closest", this, selector));
  },
});
