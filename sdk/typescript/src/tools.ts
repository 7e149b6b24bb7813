import { checkOptions } from "./errors.js";
import { allowNoInput, type InputOf, type Schema, toJSONSchema, type Unchecked } from "./schema.js";
import type * as wire from "./wire.js";

/** A tool's second argument. */
export interface ToolCall {
  /** Unique to the call, and the same if it is sent again: use it to drop repeats. */
  key: string;
  name: string;
  /** Aborted when the frame is cancelled or has ended without this call's result. */
  signal: AbortSignal;
}

export type ToolFunction<Input = Unchecked> = (input: Input, call: ToolCall) => unknown;

export interface ToolOptions<S = Schema> {
  description?: string;
  /** Zod, any other Standard Schema, or a JSON Schema. A call that does not match it never reaches the function. */
  input?: S;
  /** The result's type, for declarations. Results are not checked against it. */
  output?: Schema;
  /** Whether its calls may overlap. Default: true. */
  concurrent?: boolean;
  /** Running a call twice does no harm, so a resumed run may. */
  idempotent?: boolean;
  /** Each call waits for `onApproval`. */
  approval?: boolean;
  /** Waiting for it does not count towards `totalMs`. */
  pausesClock?: boolean;
}

export interface Tool<Input = Unchecked> extends ToolOptions {
  execute: ToolFunction<Input>;
}

/** By name. A cell calls "shop.price" as `tools.shop.price(input)`. */
export type Tools = Record<string, ToolFunction | Tool>;

/** Gives a function a schema, a description or marks. The schema gives its input's type. */
export function tool<const S extends Schema>(execute: ToolFunction<InputOf<S>>, options: ToolOptions<S> & { input: S }): Tool<InputOf<S>>;
export function tool<Input = Unchecked>(execute: ToolFunction<Input>, options?: ToolOptions<undefined>): Tool<Input>;
export function tool(execute: ToolFunction, options: ToolOptions<Schema | undefined> = {}): Tool {
  return checked("A tool", { ...options, execute });
}

function checked(what: string, given: ToolFunction | Tool): Tool {
  if (typeof given === "function") return { execute: given };
  if (typeof given?.execute !== "function") throw new TypeError(`${what} must be a function, or what tool(function, options) returns.`);
  checkOptions(what, given, ["execute", "description", "input", "output", "concurrent", "idempotent", "approval", "pausesClock"]);
  for (const schema of [given.input, given.output]) {
    // As in { input: { a: z.number() } }, which MCP's SDK takes, and which would be a JSON Schema that checks nothing.
    if (schema && !("~standard" in Object(schema)) && Object.values(schema).some((field) => field?.["~standard"])) {
      throw new TypeError(`${what} has an object of schemas for a schema. Wrap it, as with z.object().`);
    }
  }
  return given;
}

/** @internal */
export type Catalog = ReadonlyMap<string, Tool>;

/** @internal The tools of `base`, with `more` in place of any of the same name. */
export function extend(base: Catalog, more: Tools | undefined): Catalog {
  if (more === undefined) return base;
  if (typeof more !== "object" || more === null || Symbol.iterator in more) throw new TypeError("tools must be an object of functions by name, such as { add }.");
  return new Map([...base, ...Object.entries(more).map(([name, given]) => [name, checked(`The tool "${name}"`, given)] as const)]);
}

/** @internal */
export async function toFlows(catalog: Catalog): Promise<Record<string, wire.Flow>> {
  const flows: [string, wire.Flow][] = [];
  for (const [name, { description, input, output, concurrent = true, idempotent, approval, pausesClock }] of catalog) {
    const schemas = { input: allowNoInput(await toJSONSchema(input, "input")), output: await toJSONSchema(output, "output") };
    flows.push([name, { description, ...schemas, concurrent, idempotent, approval, pausesClock }]);
  }
  return Object.fromEntries(flows);
}
