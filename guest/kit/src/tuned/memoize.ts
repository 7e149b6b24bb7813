// Reselect's weakMapMemoize makes a map for every argument of every new call. Most of those maps never get a second key.

/** A step in the tree of arguments. Its latest branch is held directly, and the earlier ones in maps. */
export interface Step {
  key: unknown;
  next: Step | undefined;
  objects: WeakMap<object, Step> | undefined;
  primitives: Map<unknown, Step> | undefined;
  result: unknown;
}

export const none = Symbol();

export const newStep = (): Step => ({ key: none, next: undefined, objects: undefined, primitives: undefined, result: none });

/** Makes `key` the latest branch. */
export function turn(step: Step, key: unknown): Step {
  let found: Step | undefined;
  const { key: old, next } = step;
  if (next) {
    if (typeof old === "object" ? old : typeof old === "function") (step.objects ??= new WeakMap()).set(old as object, next);
    else (step.primitives ??= new Map()).set(old, next);
    found = (typeof key === "object" ? key : typeof key === "function") ? step.objects?.get(key as object) : step.primitives?.get(key);
  }
  step.key = key;
  return (step.next = found ?? newStep());
}

/** Remembers a function's result for every list of arguments. */
export function tunedMemoize(compute: (...args: unknown[]) => unknown): (...args: unknown[]) => unknown {
  const root = newStep();
  return (...args) => {
    let step = root;
    for (let i = 0, count = args.length; i < count; i++) step = step.key === args[i] ? (step.next as Step) : turn(step, args[i]);
    // A spread would go through an iterator.
    return step.result === none ? (step.result = Reflect.apply(compute, undefined, args)) : step.result;
  };
}

/** Remembers a function's result for each of the first few thousand texts. */
export function tunedByText<Result>(compute: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      result = compute(text);
      if (results.size < 4000) results.set(text, result);
    }
    return result;
  };
}
