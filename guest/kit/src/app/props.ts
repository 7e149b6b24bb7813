// Finds out whether a failure comes of props that were not given. A second check gives stand-ins for them: if the
// failure is then gone, and one was used, it did.
import { sourceOf } from "./components";
import { siteOf } from "./link";
import { fitting, isOptional, type Doubt } from "./setup";

/** The keys of the object pattern that text starts with, less those that have a default. */
function requiredKeys(text: string): string[] {
  const keys: string[] = [];
  let [depth, member] = [0, ""];
  for (const [token] of text.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$]+|\S/g)) {
    if ("}])".includes(token)) depth--;
    if (depth === 0 && member || (depth === 1 && token === ",")) {
      const [, key, rest] = /^"?([\w$-]+)"?(.*)/.exec(member) ?? [];
      if (key && !rest.includes("=")) keys.push(key);
      member = "";
    } else if (depth === 1) {
      member += token;
    }
    if ("{[(".includes(token)) depth++;
    if (depth === 0) break;
  }
  return keys;
}

/** The props that a component's own code reads, and has no default for. */
export function propsRead(component: unknown): string[] {
  const source = sourceOf(component);
  const parameter = source.startsWith("class") ? /this\.props/.exec(source) : /(?<=^[^(={]*\(\s*)(?:\{|[\w$]+)|(?<=^(?:async )?)[\w$]+(?=\s*=>)/.exec(source);
  if (!parameter) return [];
  if (parameter[0] === "{") return requiredKeys(source.slice(parameter.index));
  const name = parameter[0].replace(/[.$]/g, "\\$&");
  const members = [...source.matchAll(new RegExp(`(?<![\\w$.])${name}\\??\\.([\\w$]+)`, "g"))].map((match) => match[1]);
  const patterns = [...source.matchAll(new RegExp(`\\b(?:const|let|var) (\\{[^;]*\\})\\s*=\\s*${name}\\b(?!\\.)`, "g"))];
  return [...new Set([...members, ...patterns.flatMap((match) => requiredKeys(match[1]))])];
}

/** Whether a component hands on props that it does not name. */
export const passesOn = (component: unknown) => /\.\.\.(?:this\.)?(?:props|rest\w*|other\w*)\b/.test(sourceOf(component));

/** Of those names, the props that were not given and that the types don't call optional. */
export function missing(names: string[], given: object): string[] {
  return fitting([...new Set(names)].filter((name) => !(name in given) && !/^(className|style|ref|key|asChild)$/.test(name) && !isOptional(name)));
}

export const aboutUndefined = (message: string) => /undefined|not a function|not iterable|Invalid (time|date)|Date value is NaN/i.test(message);

/** The sites at which each stand-in was used. */
const used = new Map<string, Set<string>>();

/** A value that lets itself be read, called and iterated. */
function standIn(prop: string): unknown {
  const note = (called: boolean) => {
    const site = siteOf(new Error().stack);
    used.set(prop, (used.get(prop) ?? new Set()).add(site || (called ? "" : "a library")));
  };
  const self: unknown = new Proxy(() => {}, {
    apply: () => (note(true), self),
    get(_, name) {
      if (/^(then|\$\$typeof|prototype|defaultProps|contextTypes?|childContextTypes|getDerived\w+|@@iterator|_\w+)$/.test(String(name))) return undefined;
      note(false);
      if (name === Symbol.toPrimitive) return () => 1;
      if (name === Symbol.iterator) return () => [].values();
      if (name === "name" || name === "displayName") return prop;
      return typeof name === "symbol" ? undefined : self;
    },
  });
  return self;
}

export const standIns = (props: string[]) => Object.fromEntries(props.map((prop) => [prop, standIn(prop)]));

/** The props that were needed, given whether the failure came again with the stand-ins. */
export function needed({ props, site, failure, likely }: Doubt, component: unknown, again: boolean): string[] {
  if (again) {
    // No stand-in is the right key, or equal to the right value.
    const source = sourceOf(component);
    const chooses = (prop: string) => {
      const name = `(?:props\\.)?${prop.replace(/\$/g, "\\$&")}`;
      const compared = likely ? `|[!=]==? ${name}\\b|\\b${name}\\b[\\w.]* [!=]==?|(?:\\w|switch )\\(${name}\\b|typeof ${name}\\b` : "";
      return new RegExp(`[\\w\\])]\\[${name}\\b${compared}`).test(source);
    };
    return aboutUndefined(failure) || !failure.includes("TypeError") ? props.filter(chooses) : [];
  }
  const there = props.filter((prop) => used.get(prop)?.has(site));
  if (there.length > 0 || !likely) return there;
  const anywhere = props.filter((prop) => used.has(prop));
  return anywhere.length > 0 || failure.includes("TypeError") ? anywhere : props;
}
