// The page's own text, and the places in it.

export const source = {
  text: "",
  /** Where the start tag of each element that the text itself made ends. */
  tagEnds: new WeakMap<Element, number>(),
};

let starts: number[] | undefined;

/** The line and column of an offset, both from 1. */
export function placeAt(offset: number): { line: number; column: number } {
  if (!starts) {
    starts = [0];
    for (let at = -1; (at = source.text.indexOf("\n", at + 1)) >= 0; ) starts.push(at + 1);
  }
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle;
  }
  return { line: low + 1, column: offset - starts[low] + 1 };
}

/** The line on which an element's tag starts, if the page's text has it. */
export function lineOfTag(element: Element): number | undefined {
  const end = source.tagEnds.get(element);
  return end === undefined ? undefined : placeAt(Math.max(source.text.lastIndexOf("<", end), 0)).line;
}

/** The line of an attribute that holds code. One that a script wrote is known by how its code starts. It is 0 if it is not found. */
export function lineOfCode(element: Element, attribute: string, code: string): number {
  const { text } = source;
  const end = attribute ? source.tagEnds.get(element) : undefined;
  let at = -1;
  if (end !== undefined) {
    const from = Math.max(end - 10_000, 0);
    const last = [...text.slice(from, end).matchAll(new RegExp(`\\b${attribute}\\s*=`, "gi"))].at(-1);
    if (last) at = from + last.index;
  }
  const start = /^\s*([\w$.:]+\(?)/.exec(code)?.[1].replace(/[$.(]/g, "\\$&");
  if (at < 0 && start) at = text.search(new RegExp(`${attribute}.{0,6}["'\`]\\s*${start}`, "i"));
  return at < 0 ? 0 : placeAt(at).line;
}
