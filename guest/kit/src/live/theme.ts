// Says a page's tailwind.config, which is Tailwind 3's, in the variables of Tailwind 4.
import { refuse } from "./outbox";

type Table = Record<string, unknown>;

interface Theme {
  /** Names and values in turn. */
  theme: string[];
  keyframes: string;
}

const prefixes: Record<string, string | undefined> = {
  colors: "color", backgroundColor: "background-color", textColor: "text-color", borderColor: "border-color",
  fontFamily: "font", fontSize: "text", fontWeight: "font-weight", letterSpacing: "tracking", lineHeight: "leading",
  spacing: "spacing", borderRadius: "radius", boxShadow: "shadow", animation: "animate", screens: "breakpoint",
  backgroundImage: "background-image", maxWidth: "container", blur: "blur", transitionTimingFunction: "ease",
};

const isTable = (value: unknown): value is Table => typeof value === "object" && value !== null && !Array.isArray(value);

function variables(name: string, value: unknown, depth = 0): string[] {
  if (isTable(value)) return depth > 4 ? [] : Object.entries(value).flatMap(([key, inner]) => variables(key === "DEFAULT" ? name : `${name}-${key}`, inner, depth + 1));
  // A list is of fonts, or is a size and its line height.
  return [name, Array.isArray(value) && name.startsWith("--text-") ? String(value[0]) : String(value)];
}

function rules(table: unknown, depth = 0): string {
  if (!isTable(table) || depth > 2) return "";
  const write = ([key, value]: [string, unknown]) => (isTable(value) ? `${key}{${rules(value, depth + 1)}}` : `${key.replace(/[A-Z]/g, "-$&").toLowerCase()}:${String(value)};`);
  return Object.entries(table).map(write).join("");
}

let known: Theme & { given?: unknown } = { theme: [], keyframes: "" };

/** Reads the theme of the global `tailwind`, once for each that a page sets. */
export function themeOf(tailwind: { config?: { theme?: unknown } } | undefined): Theme {
  const given = tailwind?.config?.theme;
  if (given === known.given) return known;
  known = { given, theme: [], keyframes: "" };
  for (const [key, value] of [given, isTable(given) && given.extend].filter(isTable).flatMap((table) => Object.entries(table))) {
    if (key === "extend") continue;
    if (!isTable(value) || !(prefixes[key] || key === "keyframes")) refuse(`tailwind.config: theme.${key} is not applied`);
    else if (prefixes[key]) known.theme.push(...variables(`--${prefixes[key]}`, value));
    else for (const [name, frames] of Object.entries(value)) known.keyframes += `@keyframes ${name}{${rules(frames)}}`;
  }
  return known;
}
