// The JSX runtime that artifacts get: React's own, which also remembers the line of each tag.
import type { ComponentType } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { standIns } from "./browser/page";
import { LoadError } from "./fault";

/** The artifact's line for each element that it made, by the element's props, which React hands on to the fiber. */
export const lineOfProps = new WeakMap<object, number>();

/** The line of the last tag whose type was no component, which React reports only later and without its place. */
export const badTag = { line: undefined as number | undefined };

/** The names that the artifact has from the scope. As tags, they win over the browser's. */
export const givenNames = new Set<string>();

/** Whether a name that the artifact doesn't declare is the browser's own, and so would throw as a tag. */
export function isBuiltInTag(name: string): boolean {
  // These can be called without `new`. What a script assigns to window is enumerable.
  const callable = /^(Array|Boolean|Date|Function|Number|Object|String|Symbol)$/;
  return /^[A-Z]/.test(name) && name in globalThis && !givenNames.has(name) && !callable.test(name) && !Object.prototype.propertyIsEnumerable.call(globalThis, name);
}

/** Stands for a built-in class that is used as a tag because the component of that name was not imported. */
export function builtInTag(name: string): ComponentType {
  const Tag = () => {
    throw new LoadError("artifact", `<${name}> is the browser's own ${name}, which is no component. Import the component of that name.`);
  };
  return Object.assign(Tag, { displayName: name });
}

/** Makes the runtime. `meant` maps a global that a tag named, such as Map or Image, to the icon of that name. */
export function jsxRuntime(meant: Map<unknown, unknown>) {
  return {
    Fragment,
    jsxDEV(type: never, props: object, key: string | undefined, fixed: boolean, source?: { lineNumber: number }) {
      if (typeof type !== "string") {
        const lacking = standIns.get(type);
        type = (lacking && /^[A-Z]\w*$/.test(lacking) ? builtInTag(lacking) : (meant.get(type) ?? type)) as never;
      }
      const element = (fixed ? jsxs : jsx)(type, props, key);
      if (source) {
        lineOfProps.set(element.props as object, source.lineNumber);
        if (typeof type !== "string" && !isComponent(type) && typeof type !== "symbol") badTag.line = source.lineNumber;
      }
      return element;
    },
  };
}

/** Whether React can render a value as a tag: a function, a class, or what memo, forwardRef and lazy return. */
export function isComponent(value: unknown): boolean {
  if (typeof value === "function") return true;
  const tag = (value as { $$typeof?: symbol } | null | undefined)?.$$typeof;
  return typeof tag === "symbol" && !/element|portal/.test(tag.description ?? "");
}
