// The helpers that Babel wrote into Recharts.
const { assign, hasOwn } = Object;

/** Babel's object spread, which defines one property at a time. Its target is always a new object. */
export function tunedSpread(target: object, ...parts: (object | null | undefined)[]): object {
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (part) target = hasOwn(part, "__proto__") ? { ...target, ...part } : assign(target, part);
  }
  return target;
}

type Omit = (source: object) => object;

const omitters = new WeakMap<string[], Omit>();

function omitter(names: string[]): Omit {
  // A pattern reads what it leaves out, and React warns of reading a key from props.
  if (names.includes("key")) {
    const rest = omitter(names.filter((name) => name !== "key"));
    return (source) => {
      const others: { key?: unknown } = rest(source);
      delete others.key;
      return others;
    };
  }
  return new Function("source", `var _, rest; ({ ${names.map((name) => `${JSON.stringify(name)}: _, `).join("")}...rest } = source); return rest`) as Omit;
}

/** Babel's object rest, which searches a constant list of names for each property. The engine's own is twice as quick as any loop. */
export function tunedOmit(source: object | null | undefined, names: string[]): object {
  let omit = omitters.get(names);
  if (!omit) omitters.set(names, (omit = omitter(names)));
  return source == null ? {} : omit(source);
}
