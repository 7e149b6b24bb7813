// Live collections, which follow the tree and have no array methods. linkedom gives arrays.
import { define } from "./define";
import { descendants } from "./selectors";
import { tree } from "./watch";

const members = Symbol("members");

class Collection {
  declare [members]: () => Element[];

  get length(): number {
    return this[members]().length;
  }
  /** Only a select's options can be cut short. */
  set length(length: number) {
    for (const member of this[members]().slice(length)) if (member.localName === "option") member.remove();
  }
  item(index: number): Element | null {
    return this[members]()[index] ?? null;
  }
  namedItem(name: string): Element | null {
    return this[members]().find((member) => member.id === name || member.getAttribute("name") === name) ?? null;
  }
  /** linkedom's MutationObserver asks this of `children`. */
  includes(element: Element): boolean {
    return this[members]().includes(element);
  }
  [Symbol.iterator]() {
    return this[members]().values();
  }
  get [Symbol.toStringTag](): string {
    return "HTMLCollection";
  }
}

function memberAt(list: Collection, key: string | symbol): Element | undefined {
  return typeof key === "string" && key[0] <= "9" ? list[members]()[Number(key)] : undefined;
}

const byIndex: ProxyHandler<Collection> = {
  get: (list, key) => (key in list ? Reflect.get(list, key) : (memberAt(list, key) ?? (typeof key === "string" && key[0] > "9" ? (list.namedItem(key) ?? undefined) : undefined))),
  has: (list, key) => key in list || memberAt(list, key) !== undefined,
  ownKeys: (list) => Object.keys(list[members]()),
  getOwnPropertyDescriptor: (list, key) => memberAt(list, key) && { value: memberAt(list, key), configurable: true, enumerable: true },
};

/** A collection of whatever `find` gives at the time, with any further members. */
export function collection(find: () => Element[], more?: object): HTMLCollection {
  let version = NaN;
  let found: Element[] = [];
  const list = new Collection();
  if (more) define(list, more);
  list[members] = () => {
    if (version !== tree.version) [found, version] = [find(), tree.version];
    return found;
  };
  return new Proxy(list, byIndex) as unknown as HTMLCollection;
}

define(globalThis, { HTMLCollection: Collection });

for (const prototype of [Element.prototype, Document.prototype]) {
  define(prototype as Node, {
    getElementsByClassName(names: string): HTMLCollection {
      const wanted = `${names}`.match(/\S+/g) ?? [];
      const test = (element: Element) => wanted.length > 0 && wanted.every((name) => element.className.includes(name) && element.classList.contains(name));
      return collection(() => descendants(this, test));
    },
  });
}

for (const [name, selector] of Object.entries({ forms: "form", images: "img", links: "a[href],area[href]", scripts: "script" })) {
  define(Document.prototype, {
    get [name](): HTMLCollection {
      return collection(() => [...this.querySelectorAll(selector)]);
    },
  });
}

const children = Symbol("children");

/** Makes the common collections live. It needs watchTree. */
export function liveCollections(): void {
  for (const prototype of [Element.prototype, HTMLDocument.prototype, DocumentFragment.prototype]) {
    define(prototype as ParentNode & { [children]?: HTMLCollection }, {
      get children(): HTMLCollection {
        const find = () => {
          const found: Element[] = [];
          for (let child = this.firstElementChild; child; child = child.nextElementSibling) found.push(child);
          return found;
        };
        // A fragment is emptied without a removal.
        return this.nodeType === Node.ELEMENT_NODE ? (this[children] ??= collection(find)) : collection(find);
      },
      getElementsByTagName(name: string): HTMLCollection {
        const tag = `${name}`.toLowerCase();
        return collection(() => descendants(this, (element) => tag === "*" || element.localName === tag || element.localName === name));
      },
    });
  }
  // linkedom's own accessor needs an array.
  define(HTMLDocument.prototype, {
    get title(): string {
      return this.querySelector("title")?.textContent?.trim() ?? "";
    },
    set title(title: string) {
      (this.querySelector("title") ?? this.head.appendChild(this.createElement("title"))).textContent = title;
    },
  });
}
