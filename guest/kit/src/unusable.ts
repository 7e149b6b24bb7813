// What stands for the libraries of known.ts. Having one is fine; using it is our lack.
import { lack } from "./browser/page";
import { knownImports, knownPackages } from "./known";

/** A value whose members can be taken, and not used. It takes settings, such as a key or a worker's address, but no callback. */
export function unusableValue(name: string): object {
  const used = () => lack(`The package "${name}"`);
  const uses = { apply: used, construct: used, has: used, ownKeys: used, set: (_: object, __: unknown, value: unknown) => Object(value) !== value || used() };
  const member = new Proxy(function () {}, { ...uses, get: used });
  // A worker's address is made with the version.
  return new Proxy(function () {}, { ...uses, get: (_, key) => (key === "version" ? "0.0.0" : member) });
}

export function unusableModule(name: string): Record<string, unknown> {
  const value = unusableValue(name);
  return new Proxy({}, { has: () => true, get: (_, key) => (key === "then" ? undefined : value), ownKeys: () => Reflect.ownKeys(value) });
}

/** What a component may import. */
export const unusable = new Set([...Object.keys(knownPackages), ...knownImports.split(/\s+/)]);
