// classList and dataset. They hold no copy, so they always agree with the attributes.
import { define } from "./define";

function checked(method: string, value: unknown): string {
  const token = `${value}`;
  const failed = `Failed to execute '${method}' on 'DOMTokenList': The token provided`;
  if (token === "") throw new DOMException(`${failed} must not be empty.`, "SyntaxError");
  if (/[ \t\n\f\r]/.test(token)) throw new DOMException(`${failed} ('${token}') contains HTML space characters, which are not valid in tokens.`, "InvalidCharacterError");
  return token;
}

class TokenList {
  #element: Element;

  constructor(element: Element) {
    this.#element = element;
  }
  #tokens(): string[] {
    return this.value.match(/[^ \t\n\f\r]+/g) ?? [];
  }
  #write(tokens: string[]): void {
    if (tokens.length > 0 || this.#element.hasAttribute("class")) this.value = tokens.filter((token, i) => tokens.indexOf(token) === i).join(" ");
  }
  get value(): string {
    return this.#element.getAttributeNode("class")?.value ?? "";
  }
  set value(value: string) {
    this.#element.setAttribute("class", value);
  }
  get length(): number {
    return this.#tokens().length;
  }
  item(index: number): string | null {
    return this.#tokens()[index] ?? null;
  }
  contains(token: string): boolean {
    return this.#tokens().includes(`${token}`);
  }
  add(...tokens: string[]): void {
    this.#write(this.#tokens().concat(tokens.map((token) => checked("add", token))));
  }
  remove(...tokens: string[]): void {
    const unwanted = tokens.map((token) => checked("remove", token));
    this.#write(this.#tokens().filter((token) => !unwanted.includes(token)));
  }
  toggle(token: string, force?: boolean): boolean {
    const has = this.contains(checked("toggle", token));
    const on = force === undefined ? !has : !!force;
    if (on !== has) this[on ? "add" : "remove"](token);
    return on;
  }
  replace(old: string, token: string): boolean {
    const [from, to] = [checked("replace", old), checked("replace", token)];
    if (!this.contains(from)) return false;
    this.#write(this.#tokens().map((own) => (own === from ? to : own)));
    return true;
  }
  forEach(callback: (token: string, index: number) => void, self?: unknown): void {
    this.#tokens().forEach(callback, self);
  }
  keys() {
    return this.#tokens().keys();
  }
  values() {
    return this.#tokens().values();
  }
  entries() {
    return this.#tokens().entries();
  }
  [Symbol.iterator]() {
    return this.values();
  }
  toString(): string {
    return this.value;
  }
}

/** How many of a list's tokens can be read by index. */
const indexed = 64;
for (let index = 0; index < indexed; index++) {
  define(TokenList.prototype, {
    get [index](): string | undefined {
      return this.item(index) ?? undefined;
    },
  });
}

const attributeOf = (key: string) => "data-" + key.replace(/[A-Z]/g, "-$&").toLowerCase();

function dataOf(element: Element): object {
  const read = (key: string | symbol) => (typeof key === "string" ? element.getAttributeNode(attributeOf(key))?.value : undefined);
  return new Proxy({}, {
    get: (plain, key) => read(key) ?? Reflect.get(plain, key),
    has: (plain, key) => read(key) !== undefined || key in plain,
    set(_, key, value) {
      element.setAttribute(attributeOf(String(key)), value);
      return true;
    },
    deleteProperty(_, key) {
      element.removeAttribute(attributeOf(String(key)));
      return true;
    },
    ownKeys: () =>
      element.getAttributeNames().reverse().filter((name) => name.startsWith("data-")).map((name) => name.slice(5).replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase())),
    getOwnPropertyDescriptor: (_, key) => (read(key) === undefined ? undefined : { value: read(key), configurable: true, enumerable: true, writable: true }),
  });
}

const tokens = Symbol("tokens");
const data = Symbol("data");

define(Element.prototype as Element & { [tokens]?: TokenList; [data]?: object }, {
  get classList(): TokenList {
    return (this[tokens] ??= new TokenList(this));
  },
  set classList(value: unknown) {
    this.setAttribute("class", `${value}`);
  },
  get dataset(): object {
    return (this[data] ??= dataOf(this));
  },
});
define(globalThis, { DOMTokenList: TokenList });
