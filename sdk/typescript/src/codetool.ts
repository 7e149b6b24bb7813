// One tool that runs a model's code, as plain data in the formats of OpenAI and Anthropic.
import { checkOptions } from "./errors.js";
import { formatResult, type Result } from "./result.js";
import type { CellOptions } from "./session.js";
import type { Tools } from "./tools.js";

export interface CodeToolOptions extends Pick<CellOptions, "tools" | "input" | "files" | "limits" | "onPrint" | "onApproval"> {
  /** Default: `execute`. */
  name?: string;
  /** In place of the text before the declarations. */
  description?: string;
  /** Gets each whole result, with its files and trace. The model gets it as text. */
  onResult?: (result: Result) => unknown;
}

// Not an interface, which would not fit the vendors' types with their index signatures.
type CodeSchema = {
  type: "object";
  properties: { code: { type: "string"; description: string } };
  required: string[];
  additionalProperties: false;
};

interface OpenAIFunction {
  name: string;
  description: string;
  parameters: CodeSchema;
  strict: true;
}

interface ChatCall { id: string; type?: "function" | "custom"; function?: { name: string; arguments: string } }
interface ResponsesCall { type: "function_call"; call_id: string; name: string; arguments: string }
interface AnthropicCall { type: "tool_use"; id: string; name: string; input: unknown }
type HandleOptions = Pick<CellOptions, "signal">;

interface Runner {
  run(code: string, options: CellOptions): Promise<Result>;
  declarations(tools?: Tools): Promise<string>;
}

const advice = `- Top-level await and return work. You get what the code logs with console.log, and what it returns, as JSON.
- Call the tools below as await tools.name(input), as many as you need and with Promise.all if they are independent. A failed call throws a ToolError.
- Return only what you need: long output is cut.
- There is no network but through the tools. import and require work for Node's fs (in /data), path and crypto, and for lodash, date-fns, papaparse, zod and the like.`;

/** A model's tool: its definition in each vendor's format, and a handler for its calls. */
export class CodeTool {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of its input. */
  readonly schema: CodeSchema;
  /** An item of `tools` for OpenAI's Chat Completions. */
  readonly openaiChat: { type: "function"; function: OpenAIFunction };
  /** An item of `tools` for OpenAI's Responses. */
  readonly openaiResponses: { type: "function" } & OpenAIFunction;
  /** An item of `tools` for Anthropic's Messages. */
  readonly anthropic: { name: string; description: string; input_schema: CodeSchema };
  readonly #run: (code: string, signal?: AbortSignal) => Promise<Result>;

  /** @internal */
  static async of(runner: Runner, options: CodeToolOptions, realm: string): Promise<CodeTool> {
    checkOptions("codeTool", options, ["name", "description", "tools", "input", "files", "limits", "onPrint", "onApproval", "onResult"]);
    const { name = "execute", description = `Run JavaScript or TypeScript in a sandbox. ${realm}\n\n${advice}`, onResult, ...cell } = options;
    const declarations = (await runner.declarations(cell.tools)).trimEnd();
    return new CodeTool(name, `${description}\n\n\`\`\`ts\n${declarations}\n\`\`\``, async (code, signal) => {
      const result = await runner.run(code, { ...cell, signal });
      await onResult?.(result);
      return result;
    });
  }

  private constructor(name: string, description: string, run: (code: string, signal?: AbortSignal) => Promise<Result>) {
    this.name = name;
    this.description = description;
    this.schema = { type: "object", properties: { code: { type: "string", description: "The source to run." } }, required: ["code"], additionalProperties: false };
    const declared = { name, description, parameters: this.schema, strict: true } as const;
    this.openaiChat = { type: "function", function: declared };
    this.openaiResponses = { type: "function", ...declared };
    this.anthropic = { name, description, input_schema: this.schema };
    this.#run = run;
  }

  /** Runs one of a model's calls, and gives the reply in the same format. A call that is malformed gets a reply that says so. */
  handle(call: AnthropicCall, options?: HandleOptions): Promise<{ type: "tool_result"; tool_use_id: string; content: string; is_error: boolean }>;
  handle(call: ResponsesCall, options?: HandleOptions): Promise<{ type: "function_call_output"; call_id: string; output: string }>;
  handle(call: ChatCall, options?: HandleOptions): Promise<{ role: "tool"; tool_call_id: string; content: string }>;
  async handle(call: AnthropicCall | ResponsesCall | ChatCall, { signal }: HandleOptions = {}): Promise<object> {
    if (call?.type === "tool_use") {
      const { text, ok } = await this.#answer(call.name, call.input, signal);
      return { type: "tool_result", tool_use_id: call.id, content: text, is_error: !ok };
    }
    if (call?.type === "function_call") {
      return { type: "function_call_output", call_id: call.call_id, output: (await this.#answer(call.name, call.arguments, signal)).text };
    }
    if (!call?.function) throw new TypeError("handle takes one item of tool_calls, a function_call item or a tool_use block, and not the whole message.");
    return { role: "tool", tool_call_id: call.id, content: (await this.#answer(call.function.name, call.function.arguments, signal)).text };
  }

  async #answer(name: string, input: unknown, signal?: AbortSignal): Promise<{ ok: boolean; text: string }> {
    if (name !== this.name) return { ok: false, text: `There is no tool "${name}". Use ${this.name}, whose code can call \`tools\`.` };
    try {
      if (typeof input === "string") input = JSON.parse(input);
    } catch (error) {
      return { ok: false, text: `Nothing ran, because the arguments are not JSON: ${(error as Error).message}` };
    }
    const code = (input as { code?: unknown } | null | undefined)?.code;
    if (typeof code !== "string") return { ok: false, text: 'Nothing ran, because the arguments must be {"code": "..."}.' };
    const result = await this.#run(code, signal);
    return { ok: result.ok, text: formatResult(result) };
  }
}
