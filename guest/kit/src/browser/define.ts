import { pin } from "./pinned";

/** Adds methods and accessors to an object as the platform does: replaceable, and not enumerable. */
export function define<T extends object, M extends object>(target: T, members: M & ThisType<T & M>): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { ...Object.getOwnPropertyDescriptor(members, key), enumerable: false });
  }
  if (target === globalThis) pin();
}

export function noop(): void {}

/** Stands for a reply that never comes. */
export function never<T>(): Promise<T> {
  return new Promise(noop);
}

/** Methods that do nothing, by their names with spaces between. */
export function noops(names: string): Record<string, () => void> {
  return Object.fromEntries(names.split(" ").filter(Boolean).map((name) => [name, noop]));
}

/** Makes classes global under the browser's names for them, which messages and libraries read. */
export function defineClasses(classes: Record<string, object>): void {
  for (const [name, Class] of Object.entries(classes)) {
    Object.defineProperty(Class, "name", { value: name });
    // By this a library tells a browser's object from a plain one, which it may copy or wrap.
    const { prototype } = Class as { prototype?: object };
    if (prototype) Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  }
  define(globalThis, classes);
}
