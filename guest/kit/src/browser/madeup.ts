// Stand-ins answer with values of their own making. A fault that may follow from one is not held against the artifact.
import { inArtifact } from "../program";

/** The last made-up value that the artifact was given, worded to follow "This may come of". */
export const madeUp = { what: "", anyError: false };

export function gaveMadeUp(what: string): void {
  madeUp.what = what;
}

/** As `gaveMadeUp`, for what may lead to an error of any kind. */
export function mayCauseAnyError(what: string): void {
  Object.assign(madeUp, { what, anyError: true });
}

/** As `gaveMadeUp`, for what the kit's own libraries ask for too, and are known to bear. The stand-in calls it directly. */
export function gaveArtifactMadeUp(what: string): void {
  if (inArtifact(new Error().stack?.split("\n", 3)[2])) madeUp.what = what;
}

/** Wraps our version of an object whose real one has more members. Reading one that ours lacks gives a made-up undefined. */
export function partOf<T extends object>(what: string, object: T): T {
  return new Proxy(object, {
    get(target, name, receiver) {
      // Promises, JSON and React look for these on anything.
      if (typeof name === "string" && !(name in target) && !/^(then|toJSON|\$\$typeof)$/.test(name)) gaveMadeUp(`"${name}", which ${what} lacks here`);
      return Reflect.get(target, name, receiver);
    },
  });
}
