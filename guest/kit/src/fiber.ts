// The little that we read from React's development internals. Each use degrades to "unknown" if they change.
import * as React from "react";
import { lineOfProps } from "./jsx";
import { artifactFile } from "./program";

interface Fiber {
  type: unknown;
  return: Fiber | null;
  pendingProps: unknown;
}

interface Internals {
  A?: { getOwner?(): Fiber | null } | null;
}

let internals: Internals;
let dispatcher: Internals["A"];
let ownerIn18: { current: Fiber | null } | undefined;

/** Says which React artifacts are rendered with. */
export function watchReact(react: object): void {
  internals = Reflect.get(react, "__CLIENT_INTERNALS_DO_NOT_USE_OR_WARN_USERS_THEY_CANNOT_UPGRADE") ?? {};
  dispatcher = undefined;
  ownerIn18 = Reflect.get(react, "__SECRET_INTERNALS_DO_NOT_USE_OR_YOU_WILL_BE_FIRED")?.ReactCurrentOwner;
  // React captures a stack for every element until this count passes a cap. Messages and warnings don't need them.
  Object.defineProperty(internals, "recentlyCreatedOwnerStacks", { configurable: true, get: () => Infinity, set() {} });
}

watchReact(React);

/** Call this while a component renders: only then does React show the object that knows the current fiber. */
export function findDispatcher(): void {
  dispatcher ??= internals.A;
}

export interface Place {
  name: string;
  /** The artifact's line that has this tag, if the artifact made it. */
  line?: number;
  /** Where the artifact defines the component, written as a stack trace would. */
  defined?: string;
  /** A function, so that JSON leaves it out. */
  fiber?(): Fiber;
}

/** Where the artifact defines a component, written as a stack trace would. */
export function definitionOf(type: unknown): string | undefined {
  const { fileName, lineNumber, columnNumber } = type as { fileName?: string; lineNumber?: number; columnNumber?: number };
  return fileName === artifactFile ? `\n${fileName}:${lineNumber}:${columnNumber}` : undefined;
}

function nameOf(type: unknown): string | undefined {
  if (typeof type === "string") return type;
  const { displayName, name, render, $$typeof } = (type ?? {}) as { displayName?: string; name?: string; render?: unknown; $$typeof?: symbol };
  if (typeof type === "function") return displayName || name || "Anonymous";
  return $$typeof && render ? displayName || nameOf(render) : undefined;
}

/** The name of the component that is rendering. */
export const renderingName = () => nameOf((internals.A?.getOwner?.() ?? ownerIn18?.current)?.type);

/** The component that React is working on or reporting about, and then its ancestors. */
export function currentPlaces(): Place[] {
  const places: Place[] = [];
  for (let fiber = dispatcher?.getOwner?.(); fiber; fiber = fiber.return) {
    const name = nameOf(fiber.type);
    const own = fiber;
    if (name) places.push({ name: String(name), line: lineOfProps.get(fiber.pendingProps as object), defined: definitionOf(fiber.type), fiber: () => own });
  }
  return places;
}

/** The line of the nearest tag of the artifact's among those that led to a DOM element, if React made it. */
export function lineOfNode(element: Element): number | undefined {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  for (let fiber: Fiber | null = key ? Reflect.get(element, key) : null; fiber; fiber = fiber.return) {
    const line = lineOfProps.get(fiber.pendingProps as object);
    if (line) return line;
  }
}

export const propsKeyOf = (element: Element) => Object.keys(element).find((name) => name.startsWith("__reactProps$"));

/** The props that React rendered a DOM element with. */
export function propsOf(element: Element): Record<string, unknown> {
  const key = propsKeyOf(element);
  return key ? Reflect.get(element, key) : {};
}
