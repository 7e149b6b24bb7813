// The JSX runtime that artifacts get: React's own, which also remembers the line of each tag.
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

/** The artifact's line for each element that it made, by the element's props, which React hands on to the fiber. */
export const lineOfProps = new WeakMap<object, number>();

/** The line of the last tag whose type was no component, which React reports only later and without its place. */
export const badTag = { line: undefined as number | undefined };

/** Makes the runtime. `meant` maps a global that a tag named, such as Map or Image, to the icon of that name. */
export function jsxRuntime(meant: Map<unknown, unknown>) {
  return {
    Fragment,
    jsxDEV(type: never, props: object, key: string | undefined, fixed: boolean, source?: { lineNumber: number }) {
      const element = (fixed ? jsxs : jsx)(meant.size > 0 ? ((meant.get(type) ?? type) as never) : type, props, key);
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
