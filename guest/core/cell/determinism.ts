// Removes whatever would let the same cells make different calls, and gives back the recorded forms.
import { native } from "../native";
import { defineBuiltin, expose, realm, RealmError } from "./realm";

const RealmDate = realm.Date;
const RealmMath = realm.Math;
const RealmProxy = realm.Proxy;

/** The names are deleted, not trapped, so that `typeof Date` still tells a library the truth. */
export function removeNondeterminism(): void {
  for (const name of ["Date", "Proxy", "performance", "WeakRef", "FinalizationRegistry"]) {
    Reflect.deleteProperty(realm, name);
  }
  const random = () => {
    throw new RealmError(
      "Math.random is not available, so that the same code does the same thing. " +
        "Get random values from a flow, or have the host use the standard profile, or give the run a seed (--seed N, on the command line).",
    );
  };
  defineBuiltin(RealmMath, "random", expose(random));
}

/** The engine reads the time from the host, which holds it still during a frame. */
export function giveClock(): void {
  defineBuiltin(realm, "Date", RealmDate);
}

export function giveProxy(): void {
  defineBuiltin(realm, "Proxy", RealmProxy);
}

/** A small fast counting generator (sfc32). Stored runs replay through it, so its sequence must never change. */
function generator(high: number, low: number): () => number {
  let [a, b, c, counter] = [0, low, high, 1];
  const next = () => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
  for (let i = 0; i < 16; i++) next();
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

/** Until a run begins, it serves the libraries that are being loaded. */
let current = generator(0, 0);

/** The Math.random that a library may keep: it is always the run's. */
export const runRandom = expose(() => current());

let seeded = current;

/** Also for a fork, where it reaches a Math.random that a cell has kept, and leaves alone one that a cell has replaced. */
export function seedRandom(high: number, low: number): void {
  seeded = generator(high, low);
}

export function giveRandom(high: number, low: number): void {
  seedRandom(high, low);
  current = () => seeded();
  defineBuiltin(RealmMath, "random", expose(Object.defineProperty(current, "name", { value: "random" })));
}

let ofThisFrame: (() => number) | undefined;

/** Gives a Math.random that each frame seeds afresh, from the run's entropy. */
export function giveChance(): void {
  const word = () => parseInt(native.host("random", "4")!, 16);
  const random = () => (ofThisFrame ??= generator(word(), word()))();
  defineBuiltin(RealmMath, "random", (current = expose(random)));
}

export function forgetChance(): void {
  ofThisFrame = undefined;
}
