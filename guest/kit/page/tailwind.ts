// Turns untrusted class names into a style sheet.
import { compile } from "tailwindcss";
import tailwind from "tailwindcss/index.css";
import theme from "../src/ui/theme.css";

/** Gives the sheet for these names and all that it was given before. */
export type Compiler = (names: string[]) => string;

// Most artifacts were written for Tailwind 3, where buttons had a pointer and a dialog was centred.
const base = `@layer base { button:enabled { cursor: pointer } dialog { margin: auto } }`;

/**
 * Tailwind 3's `bg-opacity-50` and its kin: for each, the property that it fades, and where that is set.
 * A placeholder's rule needs more weight, since it is sorted first.
 */
const faded = [
  ["bg", "background-color", ""], ["text", "color", ""], ["border", "border-color", ""], ["ring", "--tw-ring-color", ""],
  ["divide", "border-color", " > :where(:not(:last-child))"], ["placeholder", "color", ":nth-child(n)::placeholder"],
];

const opacities = faded.map(([kind, property, inside]) => {
  const opacity = `--tw-${kind}-opacity`;
  const having = `:where([class*="${kind}-opacity-"])`;
  return `@layer base { ${having} { ${opacity}: 1 } }
    @utility ${kind}-opacity-* { ${opacity}: calc(--value(integer) / 100); ${opacity}: --value([number], [percentage]) }
    @utility ${kind}-* { &${having}${inside} { ${property}: rgb(from --value(--color-*, [color]) r g b / var(${opacity})) } }`;
}).join("");

/** `variables` are checked declarations that add to the theme. */
export async function newCompiler(variables = ""): Promise<Compiler> {
  const compiler = await compile(`${tailwind}${theme}@theme { ${variables} }${base}${opacities}`);
  // The supervisor has dropped the names that could load something. This is the second lock, and the CSP the third.
  const locked = (names: string[]) => compiler.build(names).replace(/(?<![\w-])(url|src|image|(-webkit-)?image-set)\(/gi, "refused(");
  // As in Tailwind 3, utilities are in no layer, where an artifact's `* { margin: 0 }` would beat them.
  return (names) => locked(names).replace("@layer utilities {", "@media all {");
}

/** Fits a sheet to a shadow tree, which ignores @property. */
export function forShadow(css: string): string {
  // Tailwind gives its variables their first values by hand too, but only for old browsers.
  return css.replace(/(@layer properties \{\s*)@supports [^{]*/, "$1@media all ");
}
