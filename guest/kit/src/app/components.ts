// Finds what to render among a file's exports.
import { isComponent } from "../jsx";
import { pick, type Loaded } from "../load";
import { fitting } from "./setup";

/** The function or class behind memo and forwardRef. */
export function innerOf(component: unknown): unknown {
  const { type, render } = Object(component) as { type?: unknown; render?: unknown };
  return typeof component === "object" && (type ?? render) ? innerOf(type ?? render) : component;
}

export function sourceOf(component: unknown): string {
  const inner = innerOf(component);
  return typeof inner === "function" ? Function.prototype.toString.call(inner) : "";
}

/** Tells a component from a context, a hook, a class of another kind and a route's handler. */
function looksLikeComponent(name: string, value: unknown): boolean {
  if (typeof value !== "function") return isComponent(value) && !/context|provider|consumer/.test(String(Object(value).$$typeof.description));
  if (value.prototype?.isReactComponent) return true;
  const source = sourceOf(value);
  const own = name === "default" ? value.name : name;
  if (source.startsWith("class") || /^use[A-Z]/.test(own) || value.length > 2) return false;
  if (/jsxDEV|createElement/.test(source)) return /^([A-Z]|default$)/.test(name) && !/^(with|create|make|render|get)[A-Z]/.test(own);
  // A library's component may make its elements in any way, but gives no plain object.
  return /^[A-Z]/.test(own) && !/^[A-Z_]{3,}$/.test(own) && !/return \{|=> \(\{|\bthis\./.test(source);
}

/** The main component alone, or else each that is exported. In an app, a file may well have none. */
export function componentsOf(loaded: Loaded, inApp: boolean): Map<string, unknown> {
  const main = inApp ? undefined : pick(loaded);
  if (main) return new Map([["default", main]]);
  const { exports } = loaded;
  const names = fitting(Object.keys(exports).filter((name) => looksLikeComponent(name, exports[name])));
  const first = ["default", "App", "Component", "Main"].find((name) => names.includes(name));
  if (first) return new Map([[first, exports[first]]]);
  const declared = inApp && Object.keys(exports).length === 0 && pick(loaded);
  return new Map(declared ? [["default", declared]] : names.map((name) => [name, exports[name]]));
}
