// The adapter for the Vercel AI SDK: one tool that runs a model's code, with the other tools as its flows.
import { asSchema, type FlexibleSchema, jsonSchema, type Tool as AITool, type ToolSet } from "ai";
import { checkOptions, ToolError } from "./errors.js";
import type { Decision } from "./frame.js";
import { codeSchema, codeToolOptions, type CodeToolOptions, describe, type Runner } from "./prompt.js";
import { formatResult } from "./result.js";
import type { Tool, Tools } from "./tools.js";
import type { Call } from "./wire.js";

export interface AIToolOptions extends Omit<CodeToolOptions, "tools"> {
  /** The AI SDK's tools. Each must have `execute`. */
  tools?: ToolSet;
  /** Each tool's `context`, by name. Default: the context of the code tool itself. */
  toolsContext?: Record<string, unknown>;
}

// What the SDK gives `execute`. Its other fields differ between versions, and are passed on as they are.
interface Execution {
  toolCallId: string;
  abortSignal?: AbortSignal;
  context?: unknown;
}

interface Given {
  description?: string | ((options: { context: unknown }) => string);
  inputSchema: FlexibleSchema;
  outputSchema?: FlexibleSchema;
  contextSchema?: FlexibleSchema;
  needsApproval?: boolean | ((input: unknown, execution: Execution) => boolean | PromiseLike<boolean>);
  execute?: (input: unknown, execution: Execution) => unknown;
}

interface Wrapped {
  given: Given;
  context: unknown;
  declared: Omit<Tool, "execute">;
}

/** Gives a tool for `generateText`, `streamText` or an agent. Its description declares `tools` in TypeScript. */
export async function codeTool(runner: Runner, options: AIToolOptions = {}): Promise<AITool<{ code: string }, string>> {
  checkOptions("codeTool", options, [...codeToolOptions, "toolsContext"]);
  const { tools = {}, toolsContext, description, onResult, onApproval, ...cell } = options;
  const wrapped = new Map<string, Wrapped>();
  for (const [name, given] of Object.entries(tools)) wrapped.set(name, await wrap(name, given as Given, toolsContext?.[name], onApproval !== undefined));

  const bind = (outer: Execution): Tools => Object.fromEntries([...wrapped].map(([name, each]) => [name, toFlow(name, each, outer)]));

  async function decide(call: Call, outer: Execution): Promise<Decision> {
    const each = wrapped.get(call.flow);
    if (!each) return onApproval!(call);
    const prepared = await prepare(each, call.key, call.input, outer).catch(() => undefined);
    // Nobody is asked about input that can't be used. That call is denied, since a second check might pass.
    if (!prepared) return { approve: false, reason: "Its input or context does not match the tool's schema." };
    return (await needsApproval(each.given, prepared.input, prepared.execution)) ? onApproval!(call) : { approve: true, by: "needsApproval" };
  }

  return {
    description: await describe(runner, bind({ toolCallId: "" }), description),
    inputSchema: jsonSchema<{ code: string }>(codeSchema(), {
      validate: (value) => typeof (value as { code?: unknown } | null)?.code === "string"
        ? { success: true, value: value as { code: string } }
        : { success: false, error: new TypeError('The input must be {"code": "..."}.') },
    }),
    async execute({ code }: { code: string }, outer: Execution) {
      const result = await runner.run(code, { ...cell, tools: bind(outer), signal: outer.abortSignal, onApproval: onApproval && ((call) => decide(call, outer)) });
      await onResult?.(result);
      // The SDK hands a tool's error to the model as such, and goes on. It would put a name before the prints.
      if (!result.ok) throw Object.assign(new Error(formatResult(result), { cause: result.error }), { name: "" });
      return formatResult(result);
    },
  };
}

async function wrap(name: string, given: Given, context: unknown, canAsk: boolean): Promise<Wrapped> {
  if (typeof given?.execute !== "function") {
    throw new TypeError(`The tool "${name}" has no execute function, so code can't call it. Give it to the model directly.`);
  }
  return {
    given,
    context,
    declared: {
      description: typeof given.description === "function" ? given.description({ context }) : given.description,
      input: await asSchema(given.inputSchema).jsonSchema,
      output: given.outputSchema && (await asSchema(given.outputSchema).jsonSchema),
      approval: canAsk && Boolean(given.needsApproval),
    },
  };
}

function toFlow(name: string, each: Wrapped, outer: Execution): Tool {
  return {
    ...each.declared,
    async execute(raw, { key, signal }) {
      const { input, execution } = await prepare(each, key, raw, { ...outer, abortSignal: signal });
      if (!each.declared.approval && (await needsApproval(each.given, input, execution))) {
        throw new ToolError(`The call to "${name}" needs a person's approval, and nobody can be asked.`, { code: "capability_refused", hint: "The host must give codeTool an onApproval." });
      }
      const output = await each.given.execute!(input, execution);
      if (typeof output !== "object" || output === null || !(Symbol.asyncIterator in output)) return output;
      let last: unknown;
      for await (last of output as AsyncIterable<unknown>) signal.throwIfAborted();
      return last;
    },
  };
}

async function prepare({ given, context }: Wrapped, key: string, raw: unknown, outer: Execution): Promise<{ input: unknown; execution: Execution }> {
  const input = await check(given.inputSchema, raw ?? {}, "invalid_input");
  const execution = { ...outer, toolCallId: `${outer.toolCallId}-${key}`, context: await check(given.contextSchema, context ?? outer.context, "flow_failed") };
  return { input, execution };
}

async function check(schema: FlexibleSchema | undefined, value: unknown, code: "invalid_input" | "flow_failed"): Promise<unknown> {
  const result = await (schema && asSchema(schema).validate?.(value));
  if (!result) return value;
  // The context is the host's, and its faults may quote it.
  if (!result.success) throw new ToolError(code === "invalid_input" ? result.error.message : "The host's context does not match this tool's contextSchema.", { code });
  return result.value;
}

async function needsApproval(given: Given, input: unknown, execution: Execution): Promise<boolean> {
  return Boolean(typeof given.needsApproval === "function" ? await given.needsApproval(input, execution) : given.needsApproval);
}
