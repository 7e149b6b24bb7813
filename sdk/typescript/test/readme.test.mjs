// Each example runs as a program, and prints what its comments say.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { program, root } from "./rig.mjs";

const examples = [...readFileSync(join(root, "README.md"), "utf8").matchAll(/^```\w*\n([^]*?)^```$/gm)].map((match) => match[1]);

// What the later examples take as given.
const given = [
  [/\bcb\b/, 'import { Cellblock } from "cellblock"; const cb = await Cellblock.start({ pool: 1 });'],
  [/\bmodel\b/, `import { modelThatWrites } from "${new URL("model.mjs", import.meta.url)}"; const model = modelThatWrites('return tools.weather({city: "Oslo"})');`],
];

for (const [i, example] of examples.entries()) {
  test(`example ${i + 1} of the README`, async () => {
    const before = i === 0 ? [] : given.filter(([name]) => name.test(example)).map(([, source]) => source);
    const stdout = [...example.matchAll(/console\.log\(.*\/\/ (.*\n)/g)].map((match) => match[1]).join("");
    assert.notEqual(stdout, "");
    assert.deepEqual(await program([...before, example].join("\n")).ended, { code: 0, stdout, stderr: "" });
  });
}
