// One tool that runs a model's code, as plain data in the formats of OpenAI and Anthropic.
import { checkOptions } from "./errors.js";
import { codeSchema, type CodeSchema, codeToolOptions, type CodeToolOptions, describe, type Runner } from "./prompt.js";
import { formatResult } from "./result.js";

export interface MessageToolOptions extends CodeToolOptions {
  /** Default: `run_code`. */
  name?: string;
}

export interface MessageTool<Definition, Call, Reply> {
  name: string;
  /** For the request's `tools`. */
  definition: Definition;
  /** Runs one of the model's calls, and gives what to send back. A call that is malformed gets a reply that says so. */
  handle(call: Call, options?: { signal?: AbortSignal }): Promise<Reply>;
}

interface OpenAIFunction {
  name: string;
  description: string;
  parameters: CodeSchema;
  strict: true;
}

/** For Chat Completions. `handle` takes an item of a message's `tool_calls`, and gives a message. */
export async function openaiChatTool(runner: Runner, options: MessageToolOptions = {}): Promise<MessageTool<
  { type: "function"; function: OpenAIFunction },
  { id: string; function?: { name: string; arguments: string } },
  { role: "tool"; tool_call_id: string; content: string }
>> {
  const { name, description, answer } = await prepare(runner, options);
  return {
    name,
    definition: { type: "function", function: { name, description, parameters: codeSchema(), strict: true } },
    async handle(call, { signal } = {}) {
      const { text } = await answer(call.id, call.function?.name, call.function?.arguments, signal);
      return { role: "tool", tool_call_id: call.id, content: text };
    },
  };
}

/** For the Responses API. `handle` takes a `function_call` of the output, and gives an item of the next input. */
export async function openaiResponsesTool(runner: Runner, options: MessageToolOptions = {}): Promise<MessageTool<
  { type: "function" } & OpenAIFunction,
  { call_id: string; name: string; arguments: string },
  { type: "function_call_output"; call_id: string; output: string }
>> {
  const { name, description, answer } = await prepare(runner, options);
  return {
    name,
    definition: { type: "function", name, description, parameters: codeSchema(), strict: true },
    async handle(call, { signal } = {}) {
      const { text } = await answer(call.call_id, call.name, call.arguments, signal);
      return { type: "function_call_output", call_id: call.call_id, output: text };
    },
  };
}

/** For Anthropic's Messages. `handle` takes a `tool_use` block, and gives a block of the next user message. */
export async function anthropicTool(runner: Runner, options: MessageToolOptions = {}): Promise<MessageTool<
  { name: string; description: string; input_schema: CodeSchema },
  { id: string; name: string; input: unknown },
  { type: "tool_result"; tool_use_id: string; content: string; is_error: boolean }
>> {
  const { name, description, answer } = await prepare(runner, options);
  return {
    name,
    definition: { name, description, input_schema: codeSchema() },
    async handle(block, { signal } = {}) {
      const { text, ok } = await answer(block.id, block.name, block.input, signal);
      return { type: "tool_result", tool_use_id: block.id, content: text, is_error: !ok };
    },
  };
}

async function prepare(runner: Runner, options: MessageToolOptions) {
  checkOptions("The tool", options, ["name", ...codeToolOptions]);
  const { name = "run_code", description, onResult, ...cell } = options;

  async function answer(id: unknown, called: string | undefined, input: unknown, signal?: AbortSignal): Promise<{ ok: boolean; text: string }> {
    if (typeof id !== "string") throw new TypeError("handle takes one call of the model's, with its id, and not the whole message.");
    if (called !== name) return { ok: false, text: `There is no tool "${called}". To call a function of the sandbox, write code for ${name}.` };
    try {
      if (typeof input === "string") input = JSON.parse(input);
    } catch (error) {
      return { ok: false, text: `Nothing ran, because the arguments are not JSON: ${(error as Error).message}` };
    }
    const code = (input as { code?: unknown } | null | undefined)?.code;
    if (typeof code !== "string") return { ok: false, text: 'Nothing ran, because the arguments must be {"code": "..."}.' };
    const result = await runner.run(code, { ...cell, signal });
    await onResult?.(result);
    return { ok: result.ok, text: formatResult(result) };
  }

  return { name, description: await describe(runner, cell.tools, description), answer };
}
