import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { tool, ToolError } from "cellblock";
import * as v from "valibot";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { event, root, start } from "./rig.mjs";

const cb = await start();
after(() => cb.close());

async function value(code, tools) {
  const r = await cb.run(code, { tools });
  assert.equal(r.error, undefined);
  return r.value;
}

const failure = (call, tools) => value(`try { await ${call} } catch (e) { return { name: e.name, code: e.code, message: e.message, hint: e.hint } }`, tools);

test("a tool is a plain function, sync or async", async () => {
  const tools = { add: ({ a, b }) => a + b, "shop.price": async (name) => name.length, nothing() {}, preset: ({ n = 7 } = {}) => n };
  assert.deepEqual(await value('return [await tools.add({a: 1, b: 2}), await tools.shop.price("tea"), await tools.nothing(), await tools.preset()]', tools), [3, 3, null, 7]);
});

const schemas = {
  "zod 4": z.object({ name: z.string().refine((name) => name !== "gin"), count: z.number().default(1) }),
  "zod/mini": mini.object({ name: mini.string().check(mini.refine((name) => name !== "gin")), count: mini._default(mini.number(), 1) }),
  "zod 3": z3.object({ name: z3.string().refine(async (name) => name !== "gin"), count: z3.number().default(1) }),
  valibot: v.object({ name: v.pipe(v.string(), v.notValue("gin")), count: v.optional(v.number(), 1) }),
};
for (const [library, input] of Object.entries(schemas)) {
  test(`${library} checks and completes a tool's input`, async () => {
    const seen = [];
    const tools = { order: tool((item) => seen.push(item), { input, description: "Orders one item." }) };
    await value('await tools.order({name: "tea"})', tools);
    for (const wrong of ["5", '"gin"']) {
      const { code, message } = await failure(`tools.order({name: ${wrong}})`, tools);
      assert.equal(code, "invalid_input");
      assert.match(message, /name/);
    }
    assert.deepEqual(seen, [{ name: "tea", count: 1 }]);
    const declared = await cb.declarations(tools);
    assert.match(declared, /Orders one item\./);
    if (library !== "valibot") assert.match(declared, /name: string;[^}]*count\?: number/);
  });
}

test("zod 3's types are declared as zod 4's are", async () => {
  const declared = (z) => {
    const input = z.object({
      kind: z.enum(["a", "b"]), one: z.literal(1), tags: z.array(z.string()).optional(), pair: z.tuple([z.string(), z.boolean()]),
      either: z.union([z.string(), z.number()]), maybe: z.string().nullable().describe("Or not."), by: z.record(z.string(), z.number()),
      length: z.string().transform((text) => text.length), inner: z.lazy(() => z.object({ n: z.null() })),
    });
    return cb.declarations({ f: tool(() => {}, { input, output: z.array(z.boolean()) }) });
  };
  assert.equal(await declared(z3), (await declared(z)).replace(/.*minItems.*\n/, ""));
});

test("the service checks a JSON Schema", async () => {
  const tools = { twice: tool(({ n }) => 2 * n, { input: { type: "object", properties: { n: { type: "integer" } }, required: ["n"] } }) };
  assert.equal(await value("return tools.twice({n: 2})", tools), 4);
  assert.equal((await failure("tools.twice({})", tools)).code, "invalid_input");
});

test("a tool that requires no field may be called with no input", async () => {
  const inputs = [z.object({ n: z.number().optional() }), z3.object({}), v.object({}), { type: "object" }];
  const tools = Object.fromEntries(inputs.map((input, i) => [`t${i}`, tool((given) => given, { input })]));
  assert.deepEqual(await value("return Promise.all([tools.t0(), tools.t1(), tools.t2(), tools.t3()])", tools), [{}, {}, {}, {}]);
  assert.match(await cb.declarations(tools), /t0\(input\?:/);
});

test("bytes reach a tool whose schema JSON can't say", async () => {
  const tools = { size: tool(({ data }) => data.length, { input: z.object({ data: z.instanceof(Uint8Array) }) }) };
  assert.equal(await value('return tools.size({data: Buffer.from("abc")})', tools), 3);
});

test("an exception is the cell's ToolError, without the host's stack", async () => {
  const tools = {
    plain() { throw new RangeError("Too far."); },
    chosen: () => Promise.reject(new ToolError("Sold out.", { code: "capability_refused", hint: "Try tea." })),
    text: () => Promise.reject("just text"),
  };
  const plain = await failure("tools.plain()", tools);
  assert.deepEqual([plain.name, plain.code, plain.message], ["ToolError", "flow_failed", "Too far."]);
  assert.deepEqual(await failure("tools.chosen()", tools), { name: "ToolError", code: "capability_refused", message: "Sold out.", hint: "Try tea." });
  assert.equal((await failure("tools.text()", tools)).message, "just text");
});

test("a result that can't be sent fails its own call alone", async () => {
  const cycle = {};
  cycle.self = cycle;
  const deep = JSON.parse("[".repeat(130) + "]".repeat(130));
  const tools = { good: () => 1, cycle: () => cycle, promise: () => ({ rows: Promise.resolve() }), huge: () => "x".repeat(17 << 20), deep: () => deep };
  const said = await value(`return Promise.all(${JSON.stringify(Object.keys(tools))}.map((name) => tools[name]().catch((e) => e.message)))`, tools);
  assert.equal(said[0], 1);
  [/result\.self contains itself/, /result\.rows is a promise/, /16 MiB/, /can't be sent/].forEach((want, i) => assert.match(said[i + 1], want));
});

test("calls overlap, unless the tool says not", async () => {
  const all = event();
  let begun = 0;
  const meet = async (n) => (++begun === 20 && all.fire(), await all, n);
  assert.equal((await value("return Promise.all([...Array(20).keys()].map((n) => tools.meet(n)))", { meet })).join(), [...Array(20).keys()].join());

  const order = [];
  const alone = tool(async (n) => (order.push(n), await cb.run("1"), order.push(n)), { concurrent: false });
  await value("await Promise.all([tools.alone(1), tools.alone(2)])", { alone });
  assert.deepEqual(order, [1, 1, 2, 2]);
});

test("a cell goes on while a slower call is under way", async () => {
  const released = event();
  const tools = { slow: () => released, quick: () => "quick", release: () => released.fire("slow") };
  const code = "const slow = tools.slow(); const first = await Promise.race([slow, tools.quick()]); await tools.release(); return [first, await slow]";
  assert.deepEqual(await value(code, tools), ["quick", "slow"]);
});

test("many calls are each carried out once", async () => {
  const keys = [];
  const echo = (n, { key }) => (keys.push(key), n);
  assert.equal(await value("return (await Promise.all([...Array(600).keys()].map((n) => tools.echo(n)))).reduce((a, b) => a + b)", { echo }), 179_700);
  assert.deepEqual([keys.length, new Set(keys).size], [600, 600]);
});

test("a call that outlasts callMs is a timeout, and its signal is aborted", async () => {
  const aborted = event();
  const hang = (_, { signal }) => (signal.addEventListener("abort", aborted.fire), event());
  const r = await cb.run("await tools.hang()", { tools: { hang }, limits: { callMs: 1000 } });
  assert.equal(r.error.code, "timeout");
  await aborted;
});

test("a tool that can't be used is refused by name", async () => {
  await assert.rejects(cb.run("1", { tools: { add: 5 } }), /"add" must be a function/);
  await assert.rejects(cb.run("1", { tools: [() => {}] }), /object of functions by name/);
  await assert.rejects(cb.run("1", { tools: { "": () => {} } }), { code: "invalid_request", message: /name/ });
  assert.throws(() => tool(() => {}, { aproval: true }), /no option "aproval"/);
  assert.throws(() => tool(() => {}, { input: { a: z.number() } }), /z\.object/);
  assert.throws(() => new ToolError("No.", { code: "nope" }), /one of flow_failed/);
});

test("the client's own daemon runs MCP servers, beside the client's tools", async () => {
  const notes = { command: process.execPath, args: [join(root, "test/mcp-server.mjs")], env: { GREETING: "Hello" }, tools: { erase: { approval: true } } };
  const own = await start({ mcpServers: { notes }, tools: { me: () => "Ann" } });
  try {
    assert.equal((await own.run("return tools.notes.greet({name: await tools.me()})")).value, `Hello Ann in ${process.cwd()}`);
    assert.match(await own.declarations(), /greet/);
    const erase = 'return tools.notes.erase({name: "all"})';
    assert.equal((await own.run(erase)).ok, false);
    assert.equal((await own.run(erase, { onApproval: () => true })).ok, true);
  } finally {
    await own.close();
  }
});

test("an MCP server's jail starts from the working directory", async () => {
  const script = join(root, "test/mcp-server.mjs");
  const notes = { command: process.execPath, args: [script], env: { GREETING: "Hello" }, jail: { ro: [relative(".", script)] } };
  const own = await start({ mcpServers: { notes } });
  try {
    assert.match((await own.run("return tools.notes.greet({name: 'Ann'})")).value, /^Hello Ann/);
  } finally {
    await own.close();
  }
  await assert.rejects(start({ mcpServers: { notes: { ...notes, jail: {} } } }), /Cannot find module/);
});
