const empty = new Set(["area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]);
const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const escape = (text: string) => text.replace(/[&<>"]/g, (character) => entities[character]);

/** Gives an attribute that a preview needs on a canvas. */
export const marks: { of?(canvas: Element): [string, string] | undefined } = {};

/** An element's attributes in the order they were set, with the present state of a field in place of its defaults. */
function attributesOf(element: Element): Map<string, string> {
  const attributes = new Map(element.getAttributeNames().reverse().map((name) => [name, element.getAttributeNode(name)?.value ?? ""]));
  const flag = (name: string, on: boolean) => (on ? attributes.set(name, "") : attributes.delete(name));
  if (element instanceof HTMLOptionElement) flag("selected", element.selected);
  else if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) flag("checked", element.checked);
  else if (element instanceof HTMLInputElement && element.value) attributes.set("value", element.value);
  const mark = element.localName === "canvas" && marks.of?.(element);
  return mark ? attributes.set(...mark) : attributes;
}

export function startTag(element: Element): string {
  let html = "<" + element.localName;
  for (const [name, value] of attributesOf(element)) html += ` ${name}="${escape(value)}"`;
  return html + ">";
}

/** Writes nodes as HTML, or gives undefined once that passes `most` characters. */
export function markup(nodes: Node[], most: number): string | undefined {
  let html = "";
  const pending: (Node | string)[] = nodes.toReversed();
  for (let node; (node = pending.pop()) && html.length <= most; ) {
    if (typeof node === "string") html += node;
    else if (node instanceof Text) html += escape(node.data);
    else if (node instanceof HTMLStyleElement) html += `<style>${node.textContent?.replaceAll("</", "<\\/")}</style>`;
    else if (node instanceof Element && node.localName !== "script") {
      html += startTag(node);
      if (empty.has(node.localName)) continue;
      pending.push(`</${node.localName}>`);
      if (node instanceof HTMLTextAreaElement) html += escape(node.value);
      else for (let child = node.lastChild; child; child = child.previousSibling) pending.push(child);
    }
  }
  return html.length <= most ? html : undefined;
}
