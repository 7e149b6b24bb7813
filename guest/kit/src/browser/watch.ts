// Tells of changes to the tree. That costs a little on each, so only an HTML page turns it on.
import { define } from "./define";

export const tree = {
  /** Changes whenever a collection's members, or the rules that match, may have. It is NaN, and so equal to nothing, while nobody watches. */
  version: NaN,
  created: [] as ((element: Element) => void)[],
  inserted: [] as (() => void)[],
  /** Hears of each id and name that an element is given. */
  named: [] as ((element: Element, attribute: string, name: string) => void)[],
};

export function watchTree(): void {
  tree.version = 0;
  for (const prototype of [Element.prototype, DocumentFragment.prototype, ShadowRoot.prototype, HTMLDocument.prototype] as Node[]) {
    const { insertBefore } = prototype;
    define(prototype, {
      insertBefore(node: Node, before: Node | null): Node {
        if (!(node instanceof Node)) throw new TypeError("Failed to insert a child: parameter 1 is not of type 'Node'.");
        // To append, linkedom passes a node of its own that marks the end.
        if (before instanceof Node && before.parentNode !== this) {
          throw new DOMException("Failed to execute 'insertBefore' on 'Node': The node before which the new node is to be inserted is not a child of this node.", "NotFoundError");
        }
        if (node.firstChild && node.contains(this)) throw new DOMException("Failed to insert a child: The new child element contains the parent.", "HierarchyRequestError");
        tree.version++;
        insertBefore.call(this, node, before);
        tree.version++;
        for (let i = 0; i < tree.inserted.length; i++) tree.inserted[i]();
        return node;
      },
      removeChild(node: ChildNode): Node {
        if (!(node instanceof Node)) throw new TypeError("Failed to execute 'removeChild' on 'Node': parameter 1 is not of type 'Node'.");
        if (node.parentNode !== this) throw new DOMException("Failed to execute 'removeChild' on 'Node': The node to be removed is not a child of this node.", "NotFoundError");
        node.remove();
        return node;
      },
    });
  }
  const { remove, setAttribute, removeAttribute } = Element.prototype;
  define(Element.prototype, {
    remove(): void {
      remove.call(this);
      tree.version++;
    },
    removeAttribute(name: string): void {
      removeAttribute.call(this, name);
      tree.version++;
    },
    setAttribute(name: string, value: string): void {
      setAttribute.call(this, name, value);
      if (name !== "style") tree.version++;
      if (name === "id" || name === "name") for (const hear of tree.named) hear(this, name, `${value}`);
    },
  });
  const { createElement } = HTMLDocument.prototype;
  define(HTMLDocument.prototype, {
    createElement(name: string, options?: ElementCreationOptions): Element {
      const element = createElement.call(this, name, options);
      if (element.localName === "style" || element.localName === "script") for (const hear of tree.created) hear(element);
      return element;
    },
  });
}
