/** A reason why an artifact can't be loaded, which we found ourselves. */
export class LoadError extends Error {
  constructor(
    /** "artifact" if a browser would refuse it too, and "kit" if it is we who lack something. */
    public blame: "artifact" | "kit",
    message: string,
    public line?: number,
  ) {
    super(message);
  }
}

function distance(a: string, b: string, most: number): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) next[j] = Math.min(row[j] + 1, next[j - 1] + 1, row[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
    if (Math.min(...next) > most) return Infinity;
    row = next;
  }
  return row[b.length];
}

/** A sentence that suggests the nearest of some names, or nothing if none is near. */
export function suggest(wanted: string, names: Iterable<string>): string {
  const target = wanted.toLowerCase();
  let best = "";
  let most = Math.max(1, Math.floor(target.length / 3));
  let part = "";
  for (const name of names) {
    const lower = name.toLowerCase();
    if (name === wanted) continue;
    if (lower.length > Math.max(part.length, 3) && name[0] === wanted[0] && target.includes(lower)) part = name;
    // There are thousands of icons, and a slip seldom changes both ends of a name.
    if (Math.abs(lower.length - target.length) > most || (lower[0] !== target[0] && lower.at(-1) !== target.at(-1))) continue;
    const edits = distance(target, lower, most);
    if (edits <= most) [best, most] = [name, edits - 1];
  }
  return best || part ? ` Did you mean "${best || part}"?` : "";
}
