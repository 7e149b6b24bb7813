// Turns untrusted class names into a style sheet.
import { compile } from "tailwindcss";
import tailwind from "tailwindcss/index.css";
import theme from "../src/ui/theme.css";

/** Gives the sheet for these names and all that it was given before. */
export type Compiler = (names: string[]) => string;

// Most artifacts were written for Tailwind 3, where buttons had a pointer.
const base = `@layer base { button:enabled { cursor: pointer } }`;

// Sonner's own sheet never reaches the page.
const toasts = `[data-sonner-toaster] { position: fixed; z-index: 50; right: 1rem; bottom: 1rem; display: grid; gap: 0.5rem; width: 20rem }
[data-sonner-toast] { display: flex; gap: 0.5rem; padding: 1rem; font-size: 0.875rem; border-width: 1px; border-radius: 0.5rem; background: white }`;

export async function newCompiler(): Promise<Compiler> {
  const compiler = await compile(tailwind + theme + base + toasts);
  // The supervisor has dropped the names that could load something. This is the second lock, and the CSP the third.
  return (names) => compiler.build(names).replace(/(?<![\w-])(url|src|image|(-webkit-)?image-set)\(/gi, "refused(");
}

/** Fits a sheet to a shadow tree, which has no :root and ignores @property. */
export function forShadow(css: string): string {
  const sheet = css.replace(/:root\s*\{/g, ":host {");
  // Tailwind gives its variables their first values by hand too, but only for old browsers.
  return sheet.replace(/(@layer properties \{\s*)@supports [^{]*/, "$1@media all ");
}
