import theme from "../src/ui/theme.css";

/** The attributes that may hold a colour. */
export const coloured = ["style", "fill", "stroke", "stop-color", "flood-color", "color"];

/**
 * Older themes keep a colour's channels in a variable, for hsl(var(--chart-1)). Ours keeps the colour.
 * `isOwn` says which variables the artifact sets for itself.
 */
export function recolour(css: string, isOwn: (name: string) => boolean): string {
  return css.replace(/\b(?:hsl|rgb|oklch)a?\(\s*var\((--[\w-]+)\)\s*(,?)/g, (call, name: string, comma: string) =>
    theme.includes(`${name}:`) && !isOwn(name) ? `rgb(from var(${name}) r g b${comma ? " /" : ""} ` : call,
  );
}
