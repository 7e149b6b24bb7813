// What React's development build does for each element and each prop.

/** For each prop's name, a bit for each kind of value that React has checked under it. */
const checked: Record<string, number | undefined> = Object.create(null);
const kindBits = { string: 1, number: 2, object: 4, undefined: 8, boolean: 16, function: 32, symbol: 64, bigint: 128 };
const notANumber = 256;
const booleanText = 512;

/**
 * Whether React's checks of an element's props could warn. They judge a name and the kind of its value,
 * and warn once for a name, so a pair that they have seen is silent ever after.
 */
export function tunedHasNewProp(tag: string, props: Record<string, unknown>): boolean {
  // A custom element is checked in part, and a form's action by its tag.
  if (tag.includes("-") || "is" in props || "action" in props || "formAction" in props) return true;
  let found = false;
  for (const name in props) {
    const value = props[name];
    const kind = value !== value ? notANumber : value === "true" || value === "false" ? booleanText : kindBits[typeof value];
    const seen = checked[name] ?? 0;
    if (seen & kind) continue;
    checked[name] = seen | kind;
    found = true;
  }
  return found;
}

/** The attribute for each prop that has passed all the cases of React's switch, which the engine tries one by one. */
export const tunedAttributes: Record<string, string> = Object.create(null);

/** React fills this in as it loads. */
export const tunedReact = {} as { getOwner(): unknown; validateChildKeys(child: unknown): void };

/** The hidden properties of an element. React describes each anew for every element. */
export const tunedHidden = { ref: { value: null }, validated: { writable: true, value: 0 } };

const elementTag = Symbol.for("react.transitional.element");

/**
 * createElement, for Recharts' own tags and components, given props that nothing else holds. It takes them without a copy,
 * and does not guard them: no code of the artifact's gets these props.
 */
export function tunedElement(type: { defaultProps?: Record<string, unknown> }, given: Record<string, unknown> | null, ...children: unknown[]): object {
  const props = given ?? {};
  let key = null;
  if ("key" in props) {
    if (props.key !== undefined) key = "" + props.key;
    delete props.key;
  }
  const count = children.length;
  if (count > 0) props.children = count === 1 ? children[0] : children;
  // A child of the artifact's needs no key here.
  for (let i = 0; i < count; i++) if ((children[i] as { _store?: object } | null)?._store) tunedReact.validateChildKeys(children[i]);
  const defaults = type.defaultProps;
  if (defaults) for (const name in defaults) if (props[name] === undefined) props[name] = defaults[name];
  return { $$typeof: elementTag, type, key, props, _owner: tunedReact.getOwner() };
}
