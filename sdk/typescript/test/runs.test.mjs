import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { formatResult, tool } from "cellblock";
import { event, start, until } from "./rig.mjs";

const cb = await start();
after(() => cb.close());

test("a result has the value, the prints and the trace", async () => {
  const r = await cb.run('console.log("é🙂"); const n: number = await tools.one(); n + ctx.input', { input: 2, tools: { one: () => 1 } });
  assert.deepEqual([r.ok, r.value, r.error, r.prints, r.trace.map((call) => call.flow)], [true, 3, undefined, "é🙂\n", ["one"]]);
  assert.equal(formatResult(r), "é🙂\n3");
  await until(async () => (await cb.runs()).length === 0);
});

test("an error reads well for a model", async () => {
  const r = await cb.run('const a = 1;\r\nthrow Object.assign(new Error("No stock.", { cause: new TypeError("why") }), { item: "tea" })');
  assert.deepEqual([r.ok, r.error.type, r.error.name, r.error.message, r.error.line], [false, "raised", "Error", "No stock.", 2]);
  assert.match(`${r.error}`, /^Error: No stock\.\n {2}at line 2: throw Object.*\n {2}with \{"item":"tea"\}\n {2}caused by TypeError: why$/);
  assert.equal(JSON.parse(JSON.stringify(r)).error, `${r.error}`);
  assert.match(`${(await cb.run("await tools.ad({})", { tools: { add() {} } })).error}`, /^ToolError \(unknown_flow\): [^]*"add"/);
  assert.match(`${(await cb.run("let = = 1")).error}`, /^(Rejected|SyntaxError)[^]*at line 1: let = = 1/);
});

test("limits come from the client and the run, and may pass the defaults", async () => {
  const own = await start({ limits: { calls: 1 }, tools: { f() {} } });
  try {
    const twice = "await tools.f(); await tools.f()";
    assert.match(`${(await own.run(twice)).error}`, /call/);
    assert.equal((await own.run(twice, { limits: { calls: 5000, timeMs: 600_000 } })).ok, true);
    assert.match(`${(await own.run("for (;;);", { limits: { timeMs: 20 } })).error}`, /time/);
  } finally {
    await own.close();
  }
});

test("a seed and a time make a run repeatable", async () => {
  const run = async (seed) => (await cb.run("return [Math.random(), new Date().getUTCFullYear()]", { seed, now: new Date("2001-02-03") })).value;
  const [a, b, c] = await Promise.all([1, 1, 2].map(run));
  assert.deepEqual(a, [b[0], 2001]);
  assert.notEqual(a[0], c[0]);
});

test("bytes, large integers and collections cross both ways", async () => {
  const input = { bytes: Buffer.from([0, 255]), big: 2n ** 70n + 1n, text: '"12345678901234567890\\', float: 0.1 + 0.2, fake: { $bytes: "no!" } };
  const r = await cb.run("return [typeof ctx.input.big, ctx.input.bytes[1], await tools.echo(ctx.input), await tools.rest()]", {
    input,
    tools: { echo: (value) => value, rest: () => [new Map([["a", new Set([1])]]), new Date(0), undefined, new Uint8Array([9, 8, 7]).subarray(1)] },
  });
  assert.deepEqual(r.value, ["bigint", 255, input, [{ a: [1] }, "1970-01-01T00:00:00.000Z", null, Buffer.from([8, 7])]]);
});

test("files go in and come out", async () => {
  const files = { "in/a b#?%é.txt": "\uFEFFtext", "b.bin": new Uint8Array([0, 255]), "c.txt": new Blob(["blob"]), empty: "" };
  const r = await cb.run('const fs = require("fs"); for (const name of ctx.input) fs.copyFileSync(name, name + ".copy")', { files, input: Object.keys(files) });
  assert.deepEqual(r.files, { "in/a b#?%é.txt.copy": Buffer.from("\uFEFFtext"), "b.bin.copy": Buffer.from([0, 255]), "c.txt.copy": Buffer.from("blob"), "empty.copy": Buffer.alloc(0) });

  const s = await cb.session({ files: { "a.json": "{}" } });
  await s.writeFile("/data/b.txt", "é");
  assert.deepEqual(await s.listFiles(), [{ path: "a.json", bytes: 2 }, { path: "b.txt", bytes: 2 }]);
  assert.deepEqual([await s.readFile("a.json"), await s.readFile("b.txt", "utf8")], [Buffer.from("{}"), "é"]);
  await assert.rejects(s.readFile("none"), { code: "not_found" });
  await assert.rejects(s.writeFile("../cells", "x"), { code: "invalid_request" });
  await s.close();
});

test("a file that the cell wrote and removed is not in its result", async () => {
  const r = await cb.run('const fs = require("fs"); fs.writeFileSync("a", "1"); fs.renameSync("a", "b"); fs.writeFileSync("c", "2"); fs.rmSync("c")');
  assert.deepEqual(r.files, { b: Buffer.from("1") });
});

test("a session keeps its names, and runs cells in turn", async () => {
  const s = await cb.session({ tools: { one: () => 1 } });
  const results = await Promise.all(["let n = await tools.one()", "n++; throw 1", "return n"].map((code) => s.run(code)));
  assert.deepEqual([results.map((r) => r.ok), s.last.value], [[true, false, true], 2]);
  assert.equal((await s.run("return await tools.one() + await tools.two() + ctx.input", { tools: { two: () => 2 }, input: 4 })).value, 7);
  assert.equal((await s.run("await tools.two()")).error.code, "unknown_flow");
  assert.match(`${(await s.run("await tools.again()", { tools: { again: () => s.run("1") } })).error}`, /each would wait for the other/);
  await s.close();
  await assert.rejects(s.run("1"), { code: "closed" });
});

test("runs at once do not mix", async () => {
  const numbers = [...Array(24).keys()];
  const results = await Promise.all(numbers.map((n) => cb.run("return tools.mine()", { tools: { mine: () => n } })));
  assert.deepEqual(results.map((r) => r.value), numbers);
});

test("prints come while the cell runs", async () => {
  const printed = event();
  let text = "";
  const onPrint = (more) => printed.fire((text += more));
  const r = await cb.run('console.log("one"); await tools.seen(); console.log("two")', { onPrint, tools: { seen: () => printed } });
  assert.deepEqual([text, r.prints], ["one\ntwo\n", "one\ntwo\n"]);
});

test("a callback's exception ends the cell, and is the caller's", async () => {
  const s = await cb.session({ durable: true, tools: { pay: tool(assert.fail, { approval: true }) } });
  const broken = () => assert.fail("broken");
  await assert.rejects(s.run('console.log("a"); for (;;);', { onPrint: broken }), /broken/);
  await assert.rejects(s.run("await tools.pay()", { onApproval: broken }), /broken/);
  await assert.rejects(s.run("1"), { code: "conflict" });
  assert.equal((await s.decide(false)).error.code, "capability_refused");
  assert.equal((await s.run("return 1")).value, 1);
  await s.delete();
});

test("a signal kills a busy cell, and the realm is as it was", async () => {
  const s = await cb.session({ limits: { timeMs: 600_000, totalMs: 600_000 } });
  await s.run("let n = 1");
  const controller = new AbortController();
  await assert.rejects(s.run('n = 2; console.log("busy"); for (;;);', { signal: controller.signal, onPrint: () => controller.abort() }), { name: "AbortError" });
  await assert.rejects(s.run("n = 3", { signal: controller.signal }), { name: "AbortError" });
  assert.equal((await s.run("return n")).value, 1);
  await s.close();
});

test("cancel kills a cell that waits, and tells its tool", async () => {
  const called = event();
  const s = await cb.session({ tools: { hang: (_, { signal }) => (called.fire(signal), event()) } });
  const running = s.run("await tools.hang()");
  const signal = await called;
  await s.cancel();
  const { error } = await running;
  assert.deepEqual([error.type, signal.aborted], ["killed", true]);
  assert.match(`${error}`, /was undone\.\nCalls that it had made may have taken effect: hang\.$/);
  await s.close();
});

test("a run that is given up at any moment leaves nothing open", async () => {
  for (let ms = 0; ms < 8; ms++) await assert.rejects(cb.run("await new Promise((r) => setTimeout(r, 20000))", { signal: AbortSignal.timeout(ms) }), { name: "TimeoutError" });
  await until(async () => (await cb.runs()).length === 0);
});

test("a callback decides on each call that needs approval", async () => {
  const paid = [];
  const asked = [];
  const tools = { pay: tool((sum) => paid.push(sum), { approval: true }) };
  const onApproval = async ({ flow, input }) => (asked.push([flow, input]), input < 10 || { approve: false, by: "ops", reason: "Too much." });
  const r = await cb.run("return Promise.all([5, 50].map((sum) => tools.pay(sum).catch((e) => e.code)))", { tools, onApproval });
  assert.deepEqual([r.value, paid, asked], [[1, "capability_refused"], [5], [["pay", 5], ["pay", 50]]]);
  await assert.rejects(cb.run("1", { tools }), /"pay" needs approval.*onApproval/);
  await assert.rejects(cb.run("await tools.pay(1)", { tools, onApproval: () => "no" }), /A decision is true, false/);
  assert.deepEqual(paid, [5]);
  await until(async () => (await cb.runs()).length === 0);
});

test("a cell that waits for approval can be cancelled", async () => {
  const asked = event();
  let paid = 0;
  const s = await cb.session({ tools: { pay: tool(() => paid++, { approval: true }) }, onApproval: () => (asked.fire(), event()) });
  const running = s.run("for (;;) await tools.pay().catch(() => {})");
  await asked;
  await s.cancel();
  assert.deepEqual([(await running).ok, paid, (await s.run("return 1")).value], [false, 0, 1]);
  await s.close();
});

test("a smoke render gives a verdict", async () => {
  const good = await cb.smoke("export default ({ name }) => <p>Hi {name}</p>", { props: { name: "Ann" }, markup: true });
  assert.deepEqual([good.status, good.markup], ["ok", "<p>Hi Ann</p>"]);
  const bad = await cb.smoke("export default () => <p>{null.x}</p>");
  assert.deepEqual([bad.status, bad.phase], ["failed", "render"]);
});

test("fetch reaches the URLs that the client allows", async (t) => {
  const server = createServer((_, response) => response.end("hi")).listen(0, "127.0.0.1");
  await once(server, "listening");
  const input = `http://127.0.0.1:${server.address().port}/`;
  const own = await start({ fetch: [`${input}open/`] });
  t.after(() => (server.close(), own.close()));
  assert.equal((await own.run('return (await fetch(ctx.input + "open/a")).text()', { input })).value, "hi");
  assert.equal((await own.run('await fetch(ctx.input + "shut")', { input })).ok, false);
});

test("bad arguments are refused by name", async () => {
  await assert.rejects(cb.run(undefined), /must be a string/);
  await assert.rejects(cb.run("1", { timeout: 5 }), /no option "timeout"/);
  await assert.rejects(cb.run("1", { limits: { timeMS: 5, time: 5 } }), { code: "invalid_request", message: /time/ });
  await assert.rejects(cb.run("1", { limits: { timeMs: Infinity } }), /finite/);
  await assert.rejects(cb.run("1", { files: { a: 5 } }), /"a" must be a string, bytes/);
  await assert.rejects(cb.session({ files: ["a.csv"] }), /object of contents by name/);
  await assert.rejects(cb.resume("../x"), { code: "not_found" });
  const s = await cb.session();
  await assert.rejects(s.run("1", { limits: { timeMs: NaN } }), /finite/);
  await s.close();
});
