import assert from "node:assert/strict";
import { after, test } from "node:test";
import { tool } from "cellblock";
import { start } from "./rig.mjs";

const cb = await start();
after(() => cb.close());

for (const durable of [false, true]) {
  test(`a fork has the names, files and tools, and outlives its parent (durable: ${durable})`, async () => {
    let calls = 0;
    const group = `a&b é ${durable}`;
    const parent = await cb.session({ durable, tools: { load: () => (calls++, [1, 2]) }, files: { a: "text" }, metadata: { group } });
    const [, a, b] = await Promise.all([parent.run("const rows = await tools.load()"), parent.fork({ metadata: { plan: "a" } }), parent.fork()]);
    await parent.delete();
    assert.deepEqual((await a.run("rows.push(...await tools.load()); return rows")).value, [1, 2, 1, 2]);
    assert.deepEqual([(await b.run("return rows")).value, await b.readFile("a", "utf8"), calls], [[1, 2], "text", 2]);
    assert.deepEqual((await cb.runs({ metadata: { group, plan: "a" } })).map((run) => run.id), [a.id]);
    await Promise.all([a.close(), b.close()]);
    assert.equal((await cb.runs({ metadata: { group } })).length, durable ? 2 : 0);
  });
}

test("a parked run is listed, and not forked", async () => {
  const s = await cb.session({ durable: true, tools: { pay: tool((sum) => sum, { approval: true }) }, metadata: { order: "7" } });
  const { pending } = await s.run("await tools.pay(3)");
  assert.deepEqual((await cb.approvals({ metadata: { order: "7" } })).map(({ run, call }) => [run, call.key]), [[s.id, pending.key]]);
  await assert.rejects(s.fork(), { code: "conflict" });
  await assert.rejects(s.fork({ durable: true }), TypeError);
});
