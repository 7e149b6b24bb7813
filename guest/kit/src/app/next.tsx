// Next renders a page's server components before a browser sees it. Here they run in the page, and what they give is mounted.
import { createElement, useEffect, useState, type ComponentType, type ReactNode } from "react";

type Server = (props: object) => Promise<ReactNode>;

export const server = {
  /** Whether the artifact is written for Next, where a component may be async. */
  on: false,
  /** The names of the components that have yet to give anything. */
  waiting: new Map<object, string>(),
};

const mounted = new Map<Server, ComponentType>();

function fromServer(render: Server): ComponentType {
  function Awaited(props: object) {
    const [given, give] = useState<() => ReactNode>(() => () => null);
    useEffect(() => {
      server.waiting.set(props, render.name);
      const settle = (outcome: () => ReactNode) => server.waiting.delete(props) && give(() => outcome);
      render(props).then(
        (node) => settle(() => node),
        (error) => settle(() => raise(error)),
      );
      return () => void server.waiting.delete(props);
    }, [props]);
    return given();
  }
  return Object.assign(Awaited, { displayName: render.name });
}

function raise(error: unknown): never {
  throw error;
}

/** A layout's document is mounted inside ours. Given <html> under another element, React would loop for ever. */
const Document = ({ children }: { children?: ReactNode }) => createElement("div", null, children);

/** Gives what to mount for a tag. */
export function serverTag(type: unknown): unknown {
  if (type === "html" || type === "head") return Document;
  if (type === "body") return "div";
  if (!server.on || typeof type !== "function" || Reflect.get(type, Symbol.toStringTag) !== "AsyncFunction") return type;
  if (!mounted.has(type as Server)) mounted.set(type as Server, fromServer(type as Server));
  return mounted.get(type as Server);
}

/** Next gives a route its parameters as promises, and once gave them plain. These are both. */
export function routeProps(props: Record<string, unknown>): Record<string, unknown> {
  const promised = (value: unknown) =>
    Object.setPrototypeOf({ ...(value as object) }, { status: "fulfilled", value, then: (take: (value: unknown) => unknown) => Promise.resolve(value).then(take) });
  return { ...props, searchParams: promised(props.searchParams ?? {}), ...("params" in props && typeof props.params === "object" && { params: promised(props.params) }) };
}
