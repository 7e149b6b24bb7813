// Lets a driver accept a locale that Intl has no data for: the text is then written in a locale that it has.
import { define } from "./define";
import { refusals } from "./lacks";

export const locales = {
  /** Is told what Intl lacks, and what stands in for it. While it is unset, Intl refuses. */
  replaced: undefined as ((lacked: string, used: string) => void) | undefined,
};

const { getCanonicalLocales, NumberFormat: { supportedLocalesOf } } = Intl;
const chosen = new Map<string, string>();

function nearest(tag: string): string {
  let name: string;
  try {
    name = getCanonicalLocales(tag)[0];
  } catch {
    // Intl refuses it next, as a browser does.
    return tag;
  }
  if (/^(default|und)$/.test(name) || (supportedLocalesOf(name).length > 0 && !/-u-.*\b(ca-(?!gregory)|nu-(?!latn))/.test(name))) return tag;
  const used = supportedLocalesOf([name.split("-u-")[0], name.split("-")[0], "en-US"])[0];
  locales.replaced?.(`the locale "${tag}"`, `"${used}"`);
  return used;
}

function choose(asked: unknown): unknown {
  const tag: unknown = Array.isArray(asked) ? asked[0] : asked;
  if (typeof tag !== "string" || tag === "en-US" || !locales.replaced) return asked;
  if (!chosen.has(tag)) chosen.set(tag, nearest(tag));
  return chosen.get(tag) === tag ? asked : chosen.get(tag);
}

/** Each of these takes its locales first. */
const takers: [object, string][] = [
  [Intl, "Collator DateTimeFormat DisplayNames ListFormat NumberFormat PluralRules RelativeTimeFormat"],
  [Number.prototype, "toLocaleString"],
  [BigInt.prototype, "toLocaleString"],
  [Date.prototype, "toLocaleString toLocaleDateString toLocaleTimeString"],
];

const choosing: ProxyHandler<(...args: unknown[]) => unknown> = {
  apply: (target, self, args) => Reflect.apply(target, self, ((args[0] = choose(args[0])), args)),
  construct: (target, args, newTarget) => Reflect.construct(target, ((args[0] = choose(args[0])), args), newTarget),
};

for (const [owner, names] of takers) {
  for (const name of names.split(" ")) define(owner, { [name]: new Proxy(Reflect.get(owner, name), choosing) });
}

const { localeCompare } = String.prototype;

const comparing = {
  localeCompare(this: string, other: string, asked?: string, options?: Intl.CollatorOptions): number {
    refusals.handled = locales.replaced !== undefined;
    try {
      return localeCompare.call(this, other, asked && (choose(asked) as string), options);
    } catch (error) {
      if (!locales.replaced || !/(is not known|is not available) here/.test(String(error))) throw error;
      locales.replaced("the order of some texts", "their order by code unit");
      return `${this}` < `${other}` ? -1 : Number(`${this}` > `${other}`);
    } finally {
      refusals.handled = false;
    }
  },
};

/** Takes code that is about to run. Our localeCompare is slower than the engine's, so only code that names a locale for it gets ours. */
export function noteComparisons(code: string): void {
  if (code.includes("localeCompare") && /localeCompare\([^;\n]{1,80}["'`](?!en\b)[a-z]{2}(-[\w-]+)?["'`]/.test(code)) define(String.prototype, comparing);
}
