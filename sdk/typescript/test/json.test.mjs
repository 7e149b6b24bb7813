import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, encode } from "../dist/json.js";

let seed = 1;
const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (choices) => choices[below(choices.length)];
const some = (make) => Array.from({ length: below(5) }, make);
const text = () => some(() => pick(['"', "\\", "12345678901234567891", "-", "e", ".", "é", "\ud800", "\n", "__proto__", '"$bytes"'])).join("");
const plain = [text, () => pick([null, true, 0, 1e21, 2 ** 60, -1e-7]), () => below(1e9) / 7, () => below(1e9) * 1e9];
const special = [() => pick([1n, -1n]) * (2n ** 70n + 2n * BigInt(below(1000)) + 1n), () => Buffer.from(some(() => below(256)))];

function value(leaves, depth = 3) {
  const inner = () => value(leaves, depth - 1);
  return pick(depth === 0 ? leaves : [...leaves, () => some(inner), () => Object.fromEntries(some(() => [text(), inner()]))])();
}

test("plain values are written as JSON.stringify does, and every value comes back", () => {
  for (let i = 0; i < 5000; i++) {
    const [simple, any] = [value(plain), value([...plain, ...special])];
    assert.equal(encode(simple, "value"), JSON.stringify(simple));
    assert.deepEqual(decode(encode(any, "value")), any);
  }
});

test("damaged text is refused just when JSON.parse refuses it", () => {
  const parses = (parse, json) => {
    try {
      return parse(json) !== undefined;
    } catch {
      return false;
    }
  };
  for (let i = 0; i < 5000; i++) {
    const json = encode([special[0](), value([...plain, ...special])], "value");
    const at = below(json.length);
    const damaged = json.slice(0, at) + pick(["", '"', "\\", "0", "-", ".", "e", ","]) + json.slice(at + below(3));
    assert.equal(parses(decode, damaged), parses(JSON.parse, damaged), damaged);
  }
});
