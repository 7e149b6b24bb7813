import assert from "node:assert/strict";
import { after, test } from "node:test";
import { generateText, stepCountIs, tool } from "ai";
import { anthropicTool, openaiChatTool, openaiResponsesTool } from "cellblock";
import { codeTool } from "cellblock/ai";
import { z } from "zod";
import { modelThatWrites } from "./model.mjs";
import { event, start } from "./rig.mjs";

const cb = await start();
after(() => cb.close());

/** Gives what the model was told of the tool, and of each piece of code. */
async function generate(execute, codes, options) {
  const model = modelThatWrites(...codes);
  const { text } = await generateText({ model, prompt: "Go.", tools: { execute }, stopWhen: stepCountIs(10), ...options });
  assert.equal(text, "Done.");
  const { tools, prompt } = model.doGenerateCalls.at(-1);
  return { tools, outputs: prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output) };
}

const price = tool({
  description: "The price of an item.",
  inputSchema: z.object({ name: z.string().refine((name) => name !== "gin", "Not sold here."), count: z.number().default(2) }),
  outputSchema: z.number(),
  execute: async ({ name, count }) => name.length * count,
});

test("the AI SDK's tools become flows of one tool", async () => {
  const progress = tool({ inputSchema: z.object({}), async *execute() { yield* ["begun", "ended"]; } });
  const codes = ['console.log("hi"); return [await tools.price({name: "tea"}), await tools.progress()]', 'await tools.price({name: "gin"})'];
  const { tools, outputs } = await generate(await codeTool(cb, { tools: { price, progress } }), codes);
  assert.deepEqual(tools.map(({ name, inputSchema }) => [name, inputSchema.required]), [["execute", ["code"]]]);
  assert.match(tools[0].description, /The price of an item\.[^]*name: string[^]*Promise<number>/);
  assert.deepEqual(outputs[0], { type: "text", value: 'hi\n[6,"ended"]' });
  assert.equal(outputs[1].type, "error-text");
  assert.match(outputs[1].value, /^ToolError \(invalid_input\)[^]*Not sold here\.[^]*at line 1/);
});

test("with a session, names last from step to step", async () => {
  const s = await cb.session();
  const results = [];
  const execute = await codeTool(s, { tools: { price }, onResult: (r) => results.push(r.value) });
  await generate(execute, ['const p = await tools.price({name: "tea"})', "return p + 1"]);
  assert.deepEqual(results, [undefined, 7]);
  await s.close();
});

test("needsApproval holds for a call from code", async () => {
  const paid = [];
  const asked = [];
  const pay = tool({ inputSchema: z.object({ sum: z.number() }), needsApproval: ({ sum }) => sum > 10, execute: ({ sum }) => paid.push(sum) });
  const codes = ["for (const sum of [5, 20, 50]) await tools.pay({sum}).catch(() => {})"];
  await generate(await codeTool(cb, { tools: { pay } }), codes);
  assert.deepEqual(paid.splice(0), [5]);
  await generate(await codeTool(cb, { tools: { pay }, onApproval: ({ input }) => (asked.push(input.sum), input.sum < 30) }), codes);
  assert.deepEqual([paid, asked], [[5, 20], [20, 50]]);
});

test("a tool gets its context and the abort signal", async () => {
  const called = event();
  const controller = new AbortController();
  const hang = tool({ inputSchema: z.object({}), contextSchema: z.object({ user: z.string() }), execute: (_, given) => (called.fire(given), controller.abort(), event()) });
  const execute = await codeTool(cb, { tools: { hang }, toolsContext: { hang: { user: "ann" } } });
  await assert.rejects(generate(execute, ["await tools.hang()"], { abortSignal: controller.signal }), { name: "AbortError" });
  const { context, abortSignal } = await called;
  assert.deepEqual([context, abortSignal.aborted], [{ user: "ann" }, true]);
  await assert.rejects(codeTool(cb, { tools: { ask: tool({ inputSchema: z.object({}) }) } }), /"ask" has no execute/);
});

const tools = { add: ({ a, b }) => a + b };
const input = { code: "return tools.add({a: 1, b: 2})" };
const parameters = { type: "object", properties: { code: { type: "string", description: "JavaScript or TypeScript." } }, required: ["code"], additionalProperties: false };

test("OpenAI's formats", async () => {
  const [chat, responses] = await Promise.all([openaiChatTool(cb, { tools }), openaiResponsesTool(cb, { tools })]);
  const declared = { name: "run_code", description: responses.definition.description, parameters, strict: true };
  assert.match(declared.description, /add\(/);
  assert.deepEqual([chat.definition, responses.definition], [{ type: "function", function: declared }, { type: "function", ...declared }]);
  const call = { name: "run_code", arguments: JSON.stringify(input) };
  assert.deepEqual(await chat.handle({ id: "c1", type: "function", function: call }), { role: "tool", tool_call_id: "c1", content: "3" });
  assert.deepEqual(await responses.handle({ type: "function_call", call_id: "c2", ...call }), { type: "function_call_output", call_id: "c2", output: "3" });
});

test("Anthropic's format", async () => {
  const { definition, handle } = await anthropicTool(cb, { tools, name: "js" });
  assert.deepEqual(definition, { name: "js", description: definition.description, input_schema: parameters });
  assert.match(definition.description, /add\(/);
  const use = { type: "tool_use", id: "t1", name: "js" };
  assert.deepEqual(await handle({ ...use, input }), { type: "tool_result", tool_use_id: "t1", content: "3", is_error: false });
  const failed = await handle({ ...use, input: { code: 'console.log("so far"); null.x' } });
  assert.equal(failed.is_error, true);
  assert.match(failed.content, /^so far\nTypeError/);
});

test("a malformed call gets a reply that says so", async () => {
  const { handle } = await openaiChatTool(cb);
  const reply = async (name, text) => (await handle({ id: "c", function: { name, arguments: text } })).content;
  assert.match(await reply("run_code", '{"code": "ret'), /not JSON/);
  assert.match(await reply("run_code", "null"), /must be \{"code"/);
  assert.match(await reply("add", "{}"), /no tool "add"/);
  await assert.rejects(handle({ role: "assistant", content: [] }), /not the whole message/);
});
