// types.test.mjs compiles this against the built package. It is not run.
import { generateText, type LanguageModel, tool as aiTool } from "ai";
import { anthropicTool, Cellblock, tool } from "cellblock";
import { codeTool } from "cellblock/ai";
import { z } from "zod";

const cb = await Cellblock.start();
const price = tool(({ name, count }) => name.length * count, { input: z.object({ name: z.string(), count: z.number().default(1) }) });
// @ts-expect-error The schema has no such field.
tool(({ colour }) => colour, { input: z.object({ name: z.string() }) });

const r = await cb.run<number>("return 1", { tools: { price, add: ({ a, b }) => a + b } });
// @ts-expect-error There may be no value.
r.value.toFixed();
export const text: string = r.ok ? r.value.toFixed() : r.error.message;
// @ts-expect-error There is no such limit.
await cb.run("1", { limits: { time: 1 } });

await using s = await cb.session();
export const { is_error } = await (await anthropicTool(s)).handle({ id: "t", name: "run_code", input: {} });

declare const model: LanguageModel;
const weather = aiTool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => city });
await generateText({ model, prompt: "", tools: { execute: await codeTool(s, { tools: { weather } }) } });
