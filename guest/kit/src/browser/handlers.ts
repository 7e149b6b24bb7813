// Code that a page holds as text: handlers in attributes, javascript: links, and timers' strings.
import { artifactFile } from "../program";
import { define } from "./define";
import { attributeHandlers } from "./events";
import { noteGuards } from "./guards";
import { noteComparisons } from "./locales";

/** What the engine calls text that eval was given. */
const evaluated = /<input>:(\d+):\d+/g;
const globalEval = globalThis.eval;

/** Runs `work`, and makes the frames of evaluated text, in what it throws, the page's own from `line` on. */
function placed<T>(line: () => number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const first = line();
    if (error instanceof Error && first > 0) {
      const stack = String(error.stack).replace(evaluated, (_, own: string) => `${artifactFile}:${first + Number(own) - 1}:0`);
      define(error, { stack });
    }
    throw error;
  }
}

const noted = new Set<string>();

/** Reads a page's code before it runs. A timer's may run often. */
export function noteCode(code: string): void {
  if (noted.has(code)) return;
  noted.add(code);
  noteGuards(code);
  noteComparisons(code);
}

/** Runs text as a script, though its `let` and `const` stay its own. */
export function runText(code: string, line: () => number): void {
  noteCode(code);
  placed(line, () => globalEval(code));
}

type Handler = (this: unknown, event: Event) => unknown;

/** Every form has a property for each field's name in the page, but only its own fields may hide a global. */
function scopeOf(form: HTMLFormElement): object {
  return new Proxy(form, {
    has: (_, name) => name in form && form[name as string] !== undefined,
    get(_, name) {
      const value: unknown = Reflect.get(form, name);
      return typeof value === "function" ? value.bind(form) : value;
    },
    set: (_, name, value) => Reflect.set(form, name, value),
  });
}

/** In a handler, a name is looked for on the element, its form and the document, and then on window. */
function compile(element: Element, code: string): Handler {
  noteCode(code);
  const source = `function (event) {${code}\n}`;
  const plain = globalEval(`(${source})`) as Handler;
  try {
    const scoped = globalEval(`(function () { with (arguments[0]) with (arguments[1]) with (arguments[2]) return ${source} })`) as (...scopes: object[]) => Handler;
    const { form } = element as HTMLInputElement;
    return scoped(document, form ? scopeOf(form) : Object.create(null), element instanceof HTMLFormElement ? scopeOf(element) : element);
  } catch {
    // QuickJS fails to compile f?.() inside `with`.
    return plain;
  }
}

/** The members that a browser hides from handlers, and those that only our DOM has. */
const unscopable = {
  element: "after append before prepend remove replaceChildren replaceWith slot toJSON",
  document: "append fullscreen prepend replaceChildren toJSON localName",
};

/** The events of window whose handlers are written on <body>. */
const windowEvents = /^(load|unload|beforeunload|resize|scroll|error|focus|blur|hashchange|popstate|message|online|offline|storage|pageshow|pagehide)$/;
const readable = "click change input submit keydown keyup keypress mousedown mouseup mouseover mouseout focus blur load error";

/** Makes on… attributes handlers. `lineOf` finds the line of an element's attribute, or gives 0. */
export function runHandlers(lineOf: (element: Element, attribute: string, code: string) => number): void {
  const compiled = new WeakMap<Attr, { code: string; handler: Handler }>();
  attributeHandlers.find = (target, type) => {
    const onWindow = windowEvents.test(type);
    const element = target === globalThis ? onWindow && document.body : !(onWindow && target === document.body) && target;
    const attribute = element instanceof Element ? element.getAttributeNode("on" + type) : null;
    if (!attribute) return undefined;
    const code = attribute.value;
    if (compiled.get(attribute)?.code !== code) {
      let made: Handler | undefined;
      const line = () => lineOf(element as Element, attribute.name, code);
      const handler: Handler = (event) => placed(line, () => (made ??= compile(element as Element, code)).call(target, event));
      // It passes for the page's own function, as those do that scripts add.
      define(handler, { fileName: artifactFile, toString: () => code });
      compiled.set(attribute, { code, handler });
    }
    return compiled.get(attribute)?.handler;
  };
  attributeHandlers.follow = (link, code) => runText(code, () => lineOf(link, "href", "javascript:" + code));

  for (const [prototype, names] of [[Element.prototype, unscopable.element], [HTMLDocument.prototype, unscopable.document]] as const) {
    define(prototype, { [Symbol.unscopables]: Object.assign(Object.create(null), Object.fromEntries(names.split(" ").map((name) => [name, true]))) });
  }
  for (const type of readable.split(" ")) {
    define(Element.prototype, {
      get ["on" + type](): unknown {
        return attributeHandlers.find(this, type) ?? null;
      },
      set ["on" + type](value: unknown) {
        Object.defineProperty(this, "on" + type, { value, configurable: true, enumerable: true, writable: true });
      },
    });
  }
  for (const name of ["setTimeout", "setInterval"] as const) {
    const set = globalThis[name] as (...args: unknown[]) => number;
    define(globalThis, {
      [name]: (handler: unknown, ...rest: unknown[]) =>
        set(typeof handler === "string" ? () => runText(handler, () => lineOf(document.body, "", handler)) : handler, ...rest),
    });
  }
}
