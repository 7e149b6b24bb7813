import type * as wire from "./wire.js";

/** The service's codes, and four of the client's own. */
export type ErrorCode = wire.Error["code"] | "unreachable" | "bad_answer" | "daemon_failed" | "closed";

/** The service refused a request, or could not be reached. What a cell does wrong is a result instead. */
export class CellblockError extends Error {
  override name = "CellblockError";
  readonly code: ErrorCode;
  /** The HTTP status, if there was one. */
  readonly status?: number;
  /** How long the service asked the client to wait. */
  readonly retryAfterMs?: number;

  constructor(code: ErrorCode, message: string, more: { status?: number; retryAfterMs?: number; cause?: unknown } = {}) {
    super(message, more.cause === undefined ? undefined : { cause: more.cause });
    this.code = code;
    this.status = more.status;
    this.retryAfterMs = more.retryAfterMs;
  }
}

const failureCodes: wire.FailureCode[] = ["flow_failed", "invalid_input", "capability_refused", "timeout"];

/** A tool throws this to choose the code and the hint of the cell's `ToolError`. */
export class ToolError extends Error {
  override name = "ToolError";
  readonly code: wire.FailureCode;
  readonly hint?: string;

  constructor(message: string, options: { code?: wire.FailureCode; hint?: string; cause?: unknown } = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = options.code ?? "flow_failed";
    this.hint = options.hint;
    if (!failureCodes.includes(this.code)) {
      throw new TypeError(`A ToolError's code is one of ${failureCodes.join(", ")}, not "${this.code}". Its message was: ${message}`);
    }
  }
}

/** @internal */
export function hasCode(error: unknown, ...codes: ErrorCode[]): error is CellblockError {
  return error instanceof CellblockError && codes.includes(error.code);
}

/** @internal A misspelt option would otherwise be ignored, and it may be a limit or a mark. */
export function checkOptions(of: string, options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) throw new TypeError(`The options of ${of} must be an object.`);
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !known.includes(name)) {
      throw new TypeError(`${of} has no option "${name}". It has ${known.join(", ")}.`);
    }
  }
}
