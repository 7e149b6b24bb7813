// Tells a failure that comes of a missing provider or Router.
import type * as React from "react";
import { renderingName } from "../fiber";
import { modules } from "../modules";

const routerWords = /context of a <Router|within a data router|<RouterProvider|invariant expected app router|NextRouter was not mounted|'basename' of/;
const providerWords =
  /(?:used|called|rendered|wrapped|placed) (?:with)?in(?:side)?\b|must be (?:within|inside) (?:an? )?[`<A-Z]|(?:used|called) outside|(?:[mM]issing|\b[nN]o|without|forg[eo]t|find|wrap|requires?)\b.*(?:[pP]rovider|(?<!Audio|Rendering)Context|context value)|(?:Provider|(?<!Audio|Rendering)Context)\b.*(?:missing|not found|not available|is undefined|is null|required)/;

/** What each component has read of contexts that had no value: one of the app's own, or else a library's as its last. */
const emptyReads = new Map<string, "own" | "last">();

/** A context with no provider gives null and throws nothing itself, so its readers are noted from here on. */
export function watchContexts(): void {
  const table = modules.get("react") as typeof React & { default: typeof React };
  const { createContext, useContext, use } = table.default;
  const defaults = new Map<unknown, unknown>();
  const reading = <C, T>(read: (context: C) => T) => (context: C) => {
    const value = read(context);
    const name = renderingName() ?? "";
    if (defaults.has(context) && defaults.get(context) === value) emptyReads.set(name, "own");
    else if (emptyReads.get(name) === "own") return value;
    else if (value === null) emptyReads.set(name, "last");
    else emptyReads.delete(name);
    return value;
  };
  const watched = {
    createContext(initial: unknown) {
      const context = createContext(initial);
      if (initial == null || (typeof initial === "object" && !Array.isArray(initial) && Object.keys(initial).length === 0)) defaults.set(context, initial);
      return context;
    },
    useContext: reading(useContext),
    ...(use as unknown as object && { use: reading(use) }),
  };
  for (const react of [table, table.default]) Object.assign(react, watched);
}

/** What a failure says is missing, if it is a provider. names are of the component that failed, as far as they are known. */
export function missingProvider(message: string, stack: string, names: string[]): "Router" | "provider" | undefined {
  const functions = [...stack.matchAll(/^ *at (\S+)/gm)].map((match) => match[1]);
  const typeError = message.includes("TypeError: ");
  if (routerWords.test(message) || (typeError && /^(Nav)?LinkWithRef|^Link\d*$/.test(functions[0]) && /null/.test(message))) return "Router";
  if (!typeError) return !/(Reference|Syntax|Range)Error|Invalid hook call|<Route>|<Router> inside/.test(message) && providerWords.test(message) ? "provider" : undefined;
  const reads = [...functions, ...names].map((name) => emptyReads.get(name));
  return reads.includes("own") || (reads.includes("last") && message.includes("null")) ? "provider" : undefined;
}

/** The file's other components that may provide what one lacks: those already tried, and one more. Parts are named after their root. */
export function nestingFor(name: string, message: string, all: string[], tried: string[]): string[] | undefined {
  const others = all.filter((other) => other !== name && !tried.includes(other));
  const root = all.filter((other) => other !== name && name.startsWith(other)).sort((a, b) => a.length - b.length)[0];
  const wanted = /(?:within|inside)(?: an?| the)? [`<"']*(\w+)/.exec(message)?.[1];
  const guesses = [wanted, root, root + "List", root + "Content", ...others.filter((other) => other.endsWith("Provider"))];
  const next = guesses.find((guess) => guess && others.includes(guess));
  const depth = (part: string) => (part.endsWith("Provider") ? 0 : part === root ? 1 : 2);
  return next ? [...tried, next].sort((a, b) => depth(a) - depth(b)) : undefined;
}
