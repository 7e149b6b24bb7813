// Holds the kit's tuned helpers to plain models of what they replace, on seeded inputs.
import { tunedDigitCount, tunedMemoize, tunedOmit, tunedReducer, tunedSelector, tunedSpread } from "../../../../../guest/kit/src/tuned/index";

const { deepStrictEqual, strictEqual } = globalThis.require("assert");
let seed = 1;
const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
const values = [undefined, null, 0, -0, NaN, "", "0", false, Symbol(), {}, {}, [], () => {}];
const pick = (list) => list[below(list.length)];

const known = [];
const memoized = tunedMemoize((...args) => ({ args }));
for (let n = 0; n < 20000; n++) {
  const args = Array.from({ length: below(4) }, () => pick(values));
  const got = memoized(...args);
  const earlier = known.find((result) => result.args.length === args.length && args.every((arg, i) => [result.args[i]].includes(arg)));
  if (earlier) strictEqual(got, earlier);
  else strictEqual(known.push(got), known.indexOf(got) + 1);
}

const names = ["a", "b", "1", "toString", "__proto__", "key"];
const record = (from) => Object.fromEntries(Array.from({ length: below(5) }, () => [pick(from), pick(values)]));
const lists = [[], ["a"], ["toString", "1"], ["__proto__"], ["key", "b"]];
for (let n = 0; n < 2000; n++) {
  const first = record(names);
  const parts = Array.from({ length: below(7) }, () => (below(4) ? record(names) : pick([null, undefined, "ab", 1])));
  deepStrictEqual(Object.entries(tunedSpread({ ...first }, ...parts)), Object.entries(parts.reduce((all, part) => ({ ...all, ...part }), first)));
  const omit = pick(lists);
  deepStrictEqual(Object.entries(tunedOmit(first, omit)), Object.entries(first).filter(([name]) => !omit.includes(name)));
}

// Two graphs of selectors are built alike, one with no memory at all. Two stores share them, and old states are asked about too.
const slices = Array.from({ length: 40 }, (_, i) => "s" + i);
const hash = (...inputs) => inputs.reduce((sum, input) => (sum * 31 + (typeof input === "object" ? input.s7 : (input ?? 5))) % 1009, 1);
const graph = [
  ...slices.map((name) => (state) => state[name]),
  (state) => state,
  (state, a) => state[slices[(state.s0 + a) % 40]],
  (_state, _a, _b, _c, d) => d,
].map((leaf) => [leaf, leaf]);
for (let n = 0; n < 40; n++) {
  const inputs = Array.from({ length: 1 + below(3) }, () => pick(graph));
  const plain = (...args) => hash(...inputs.map(([input]) => input(...args)));
  graph.push([plain, tunedSelector(inputs.map(([, input]) => input), tunedMemoize(hash), plain)]);
}
const initial = Object.fromEntries(slices.map((name) => [name, 0]));
const stores = [0, 1].map(() => ({ reduce: tunedReducer((state = initial, change) => ({ ...state, ...change })), states: [] }));
for (let n = 0; n < 5000; n++) {
  const { reduce, states } = pick(stores);
  states.push(reduce(states.at(-1), { [pick(slices)]: below(3) }));
  for (let k = 0; k < 10; k++) {
    const [plain, tuned] = pick(graph.slice(-40));
    const args = [below(8) ? states.at(-1) : pick([initial, pick(states)]), below(2), 0, 0, below(2)].slice(0, pick([2, 5]));
    strictEqual(tuned(...args), plain(...args));
  }
}

for (let n = 0; n < 2000; n++) {
  const value = pick([1, -1]) * pick([1, 9.999999999999998, 1 + below(8999) / 1000]) * 10 ** (below(60) - 30);
  const digits = Number(value.toExponential().split("e")[1]) + 1;
  strictEqual(tunedDigitCount(value) ?? digits, digits);
}
console.log("agreed");
