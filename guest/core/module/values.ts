import { isObject } from "../cell/realm";
import { describeRefusal, encode } from "../json/encode";

export type Exports = Record<string, unknown>;

/** Freezes parsed JSON, whose depth is capped. */
export function deepFreeze<T>(value: T): T {
  if (isObject(value)) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Encodes for the worker: "=" and JSON, "!" and the offenders, or "^" and the cap that was passed. */
export function answer(value: unknown, name: string): string {
  const result = encode(value, { all: true });
  if ("json" in result) return "=" + result.json;
  if ("cap" in result) return "^" + describeRefusal(result);
  return "!" + JSON.stringify(result.offenders.map(({ path, found }) => ({ path: path || name, found })));
}

/** A CommonJS file that was compiled from an ES module stands for that module. */
export function exportsOf(namespace: Exports, commonJS: boolean): Exports {
  const whole = namespace.default;
  return commonJS && isObject(whole) && (whole as Exports).__esModule ? (whole as Exports) : namespace;
}

export function exportedValue(namespace: Exports, commonJS: boolean): string {
  const exports = exportsOf(namespace, commonJS);
  const name = ["default", "config"].find((name) => Object.hasOwn(exports, name));
  return name ? answer(exports[name], name) : answer(exports, "exports");
}
