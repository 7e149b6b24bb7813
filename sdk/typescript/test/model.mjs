import { MockLanguageModelV4 } from "ai/test";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const step = (unified, part) => ({ content: [part], finishReason: { unified }, usage, warnings: [] });

/** A model that gives each piece of code to the tool `execute`, and then says "Done." */
export function modelThatWrites(...codes) {
  const calls = codes.map((code, i) => step("tool-calls", { type: "tool-call", toolCallId: `call${i}`, toolName: "execute", input: JSON.stringify({ code }) }));
  return new MockLanguageModelV4({ doGenerate: [...calls, step("stop", { type: "text", text: "Done." })] });
}
