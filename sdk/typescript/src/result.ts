import { encode } from "./json.js";
import type * as wire from "./wire.js";

interface Common {
  prints: string;
  /** What the cell made or changed, by its path under /data. */
  files: Record<string, Uint8Array>;
  /** What the cell's author should know, though it did not fail the cell. */
  warnings: string[];
  /** Each call that got a result. */
  trace: wire.TracedCall[];
  /** The call that waits for approval, if the cell is parked for one. */
  pending: wire.Call | undefined;
  /** All that the service said. */
  frame: wire.Frame;
}

/** What came of a cell. `value` is what it returned, or else its last expression. */
export type Result<Value = unknown> = Common & ({ ok: true; value: Value; error: undefined } | { ok: false; value: undefined; error: CellError });

/** Why a cell gave no value. As a string it is written for the model that wrote the cell. */
export class CellError extends Error {
  readonly type: wire.Outcome["type"];
  /** Why it was rejected, parked or killed, or the `code` of what it threw. */
  readonly code?: string;
  readonly line?: number;
  readonly column?: number;
  readonly hint?: string;
  readonly #text: string;

  /** @internal */
  constructor(outcome: wire.Outcome, source?: string) {
    super(outcome.message ?? outcome.type);
    const { code, hint, ...fields } = outcome.fields ?? {};
    this.type = outcome.type;
    this.code = outcome.code ?? outcome.reason ?? (typeof code === "string" ? code : undefined);
    this.name = outcome.name || (outcome.type === "raised" ? "Uncaught" : outcome.type[0].toUpperCase() + outcome.type.slice(1));
    this.line = outcome.line;
    this.column = outcome.column;
    this.hint = typeof hint === "string" && hint !== "" ? hint : undefined;

    const lines = [`${this.name}${this.code ? ` (${this.code})` : ""}: ${this.message}`];
    if (this.line) lines.push(`  at line ${this.line}${quote(source, this.line, this.column)}`);
    const rest = { ...fields, ...(typeof code !== "string" && { code }), ...(typeof hint !== "string" && { hint }) };
    if (show(rest) !== "{}") lines.push(`  with ${shorten(show(rest), 1000)}`);
    for (const cause of outcome.cause ?? []) lines.push(`  caused by ${cause.name}: ${cause.message}`);
    if (this.hint) lines.push(`Hint: ${this.hint}`);
    if (outcome.realm === "restored") lines.push("What this cell did to variables and files was undone.");
    if (outcome.realm === "lost") lines.push("The variables of earlier cells are lost.");
    if (outcome.sent?.length) lines.push(`Calls that it had made may have taken effect: ${[...new Set(outcome.sent.map((call) => call.flow))].join(", ")}.`);
    // The client's own stack would say nothing of the cell.
    this.stack = this.#text = lines.join("\n");
  }

  override toString(): string {
    return this.#text;
  }

  toJSON(): string {
    return this.#text;
  }
}

function quote(source: string | undefined, line: number, column = 1): string {
  const text = source?.split(/\r\n|[\n\r\u2028\u2029]/)[line - 1];
  if (!text?.trim()) return "";
  const from = text.length > 200 ? Math.max(column - 100, 0) : 0;
  return `: ${from > 0 ? "…" : ""}${text.slice(from, from + 200).trim()}${from + 200 < text.length ? "…" : ""}`.toWellFormed();
}

/** @internal */
export function toResult<Value>(frame: wire.Frame, files: Record<string, Uint8Array>, source?: string): Result<Value> {
  const { outcome, prints, warnings = [], trace = [] } = frame;
  const common = { prints, files, warnings, trace, pending: outcome.call, frame };
  return outcome.type === "complete" || outcome.type === "continue"
    ? { ok: true, value: outcome.value as Value, error: undefined, ...common }
    : { ok: false, value: undefined, error: new CellError(outcome, source), ...common };
}

/** A whole result as text for a model: prints, the value or the error, warnings, and the names of files. */
export function formatResult(result: Result, maxValueChars = 32_000): string {
  const { outcome, files = [] } = result.frame;
  const parts = [result.prints.replace(/\n$/, "")];
  if (!result.ok) parts.push(String(result.error));
  else if (result.value !== undefined) parts.push(shorten(show(result.value), maxValueChars));
  else parts.push(outcome.last ?? "");
  parts.push(...result.warnings.map((warning) => `Warning: ${warning}`));
  if (files.length > 0) parts.push(shorten(`Files written: ${files.map((file) => `${file.path} (${file.bytes} bytes)`).join(", ")}`, 2000));
  return parts.filter((part) => part !== "").join("\n") || "The cell ended with no value, and printed nothing.";
}

function show(value: unknown): string {
  return encode(value, "value", (bytes) => `"<${bytes.length} bytes>"`);
}

function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}… (${text.length - most} more characters)` : text;
}
