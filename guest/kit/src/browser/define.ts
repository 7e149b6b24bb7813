/** Adds methods and accessors to an object as the platform does: replaceable, and not enumerable. */
export function define<T extends object, M extends object>(target: T, members: M & ThisType<T & M>): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { ...Object.getOwnPropertyDescriptor(members, key), enumerable: false });
  }
}

export function noop(): void {}

/** Stands for a reply that never comes. */
export function never<T>(): Promise<T> {
  return new Promise(noop);
}
