// Loads a user's bundle, finds its function and calls it. The host runs the queued jobs between entries.
import { native } from "../native";

type Exports = Record<string, unknown>;

const realm = globalThis as Exports;
const silent = () => {};
realm.self = globalThis;
realm.console = Object.fromEntries(
  ["log", "info", "warn", "error", "debug", "trace", "table", "dir", "assert", "group", "groupCollapsed", "groupEnd", "time", "timeEnd"].map((name) => [name, silent]),
);

/** Gives what the last promise settled to, or throws its reason. */
let settled: () => unknown;
let target: (input: string) => unknown;

function follow(work: unknown): void {
  settled = () => {
    throw new Error("it awaits something that can never settle: a sealed bundle has no timers and no host");
  };
  Promise.resolve(work).then(
    (value) => (settled = () => value),
    (reason) =>
      (settled = () => {
        throw reason;
      }),
  );
}

Object.assign(native.entries, {
  sealedImport: (name: string) => follow(import(name)),

  sealedScript() {
    const module = { exports: {} };
    Object.assign(realm, { module, exports: module.exports });
    settled = () => module.exports;
  },

  sealedPick(name: string) {
    const exported = Object(settled()) as Exports;
    const candidates = name ? [exported[name], realm[name]] : [exported.default, exported];
    const found = candidates.find((value) => typeof value === "function");
    target = found as typeof target;
    if (found) return;
    const wanted = name ? `no exported or global function named ${name}` : "no function as its default export";
    throw new TypeError(`it has ${wanted}; it exports ${Object.keys(exported).join(", ") || "nothing"}`);
  },

  sealedCall: (input: string) => follow(target(input)),

  sealedOutput() {
    const output = settled();
    if (typeof output !== "string") throw new TypeError(`its function must return a string, and returned ${output === null ? "null" : typeof output}`);
    if (!output.isWellFormed()) throw new TypeError("its output holds a lone surrogate, which UTF-8 can't carry");
    return output;
  },
});
