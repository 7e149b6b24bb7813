// A tool's schemas: Standard Schema (standardschema.dev) or plain JSON Schema.
import { ToolError } from "./errors.js";

export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly types?: { readonly output: Output } | undefined;
  };
}

type Validation<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** A Standard Schema, or a JSON Schema. */
export type Schema = StandardSchema | object;

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- `({ a, b }) => a + b` must compile without a schema
export type Unchecked = any;

/** What a tool with this schema is given. */
export type InputOf<S> = S extends StandardSchema ? NonNullable<S["~standard"]["types"]>["output"] : Unchecked;

type Side = "input" | "output";
type Converter = Record<Side, (options: { target: string; libraryOptions?: object }) => object>;

function isStandard(schema: Schema | undefined): schema is StandardSchema {
  return (schema as Partial<StandardSchema> | undefined)?.["~standard"] !== undefined;
}

const converted = { input: new WeakMap<object, Promise<object | undefined>>(), output: new WeakMap<object, Promise<object | undefined>>() };

/** @internal It is undefined if the schema's library can't write one. The schema still validates then. */
export async function toJSONSchema(schema: Schema | undefined, side: Side): Promise<object | undefined> {
  if (!isStandard(schema)) return schema;
  if (!converted[side].has(schema)) converted[side].set(schema, convert(schema, side).catch(() => undefined));
  return converted[side].get(schema);
}

async function convert(schema: StandardSchema, side: Side): Promise<object | undefined> {
  const { vendor, jsonSchema } = schema["~standard"] as { vendor: string; jsonSchema?: Converter };
  // Without this, one field of bytes or a date would cost the model the whole type.
  const zodOptions = { unrepresentable: "any" } as const;
  if (jsonSchema) return jsonSchema[side]({ target: "draft-2020-12", libraryOptions: vendor === "zod" ? zodOptions : undefined });
  if (vendor !== "zod") return undefined;
  if (!("_zod" in schema)) return (await import("./zod3.js")).describe(schema, side);
  // zod/mini, and zod before 4.2. The name is no literal, so that a bundler does not insist on the package.
  const core = "zod/v4/core";
  return (await import(core)).toJSONSchema(schema, { ...zodOptions, io: side });
}

/** @internal A cell may write `tools.list()` if no field is required. */
export function allowNoInput(schema: object | undefined): object | undefined {
  return needsNoField(schema) ? { ...schema, type: ["object", "null"] } : schema;
}

function needsNoField(schema: { type?: unknown; required?: unknown[] } | undefined): boolean {
  return schema?.type === "object" && !schema.required?.length;
}

/** @internal Gives what the schema makes of the input. The service has already checked it against a JSON Schema. */
export async function validate(schema: Schema | undefined, input: unknown): Promise<unknown> {
  if (schema === undefined) return input ?? undefined;
  if (!isStandard(schema)) return needsNoField(schema) ? (input ?? {}) : input;
  const first = await schema["~standard"].validate(input);
  if (!first.issues) return first.value;
  // A call with no input arrives as null.
  for (const nothing of input === null ? [undefined, {}] : []) {
    const other = await schema["~standard"].validate(nothing);
    if (!other.issues) return other.value;
  }
  const faults = first.issues.slice(0, 10).map(({ path = [], message }) => {
    const keys = Array.from(path, (part) => (typeof part === "object" ? part.key : part));
    return `input${keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("")}: ${message}`;
  });
  throw new ToolError(faults.join("; "), { code: "invalid_input" });
}
