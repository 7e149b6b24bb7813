// Finds the common ways in which a text is not XML, which our DOM's parser forgives. What it refuses, a browser refuses too.

const name = String.raw`[^\s<>/=!?"'&]+`;
const attribute = String.raw`\s+(${name})\s*=\s*(?:"[^<"]*"|'[^<']*')`;
const token = String.raw`<!--[^]*?-->|<\?[^]*?\?>|<!DOCTYPE(?:"[^"]*"|'[^']*'|[^"'>])*>|<!\[CDATA\[[^]*?\]\]>|</(${name})\s*>|<(${name})((?:${attribute})*)\s*(/?)>|[^<]+`;
const badReference = /&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)/;

/** Says where and why a text is not well formed, as Chrome's <parsererror> begins to. */
export function xmlFault(text: string): string | undefined {
  // A DTD may define entities, which may hold anything.
  if (/<!DOCTYPE[^[]*\[\s*[<%\]]/.test(text)) return undefined;
  const hasDTD = text.includes("<!DOCTYPE");
  const tokens = new RegExp(token, "y");
  const open: string[] = [];
  let [at, rooted] = [0, false];
  const fault = (why: string) => {
    const lines = text.slice(0, at).split("\n");
    return `error on line ${lines.length} at column ${lines[lines.length - 1].length + 1}: ${why}`;
  };
  for (; at < text.length; at = tokens.lastIndex) {
    const [all, closed, opened, attributes, , empty] = tokens.exec(text) ?? [];
    if (!all) return fault("invalid tag");
    const isText = all[0] !== "<";
    if ((isText || opened) && !hasDTD && badReference.test(all)) return fault("invalid entity reference");
    if (open.length === 0 && (isText ? all.trim() : opened && rooted)) return fault(rooted ? "Extra content at the end of the document" : "Start tag expected, '<' not found");
    if (closed && closed !== open.at(-1)) return fault(`Opening and ending tag mismatch: ${open.at(-1) ?? ""} and ${closed}`);
    if (closed) open.pop();
    if (!opened) continue;
    const names = [...attributes.matchAll(new RegExp(attribute, "g"))].map((match) => match[1]);
    if (new Set(names).size < names.length) return fault("Attribute redefined");
    rooted = true;
    if (!empty) open.push(opened);
  }
  if (open.length > 0) return fault(`Premature end of data in tag ${open.at(-1)}`);
  return rooted ? undefined : fault("Document is empty");
}
