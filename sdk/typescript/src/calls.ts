// The calls of one frame. Each is carried out once, however often the service lists it.
import { ToolError } from "./errors.js";
import { encode } from "./json.js";
import { validate } from "./schema.js";
import type { Catalog } from "./tools.js";
import type * as wire from "./wire.js";

/** A call's result, as JSON. */
export interface Reply {
  key: string;
  json: string;
}

const maxValueBytes = 16 << 20;
const maxMessageChars = 16 << 10;
const maxBatch = 256;
const maxBatchChars = 1 << 20;

export class Calls {
  /** Called when a reply is ready to be taken. */
  onReady = () => {};
  readonly #catalog: Catalog;
  readonly #seen = new Set<string>();
  readonly #running = new Map<string, AbortController>();
  /** The keys of calls whose replies the service does not have yet. */
  readonly #owed = new Set<string>();
  /** Only in a durable run, where a restart of the service may lose them. */
  readonly #delivered?: Map<string, Reply>;
  #ready: Reply[] = [];
  #batchSize = maxBatch;

  constructor(catalog: Catalog, durable: boolean) {
    this.#catalog = catalog;
    if (durable) this.#delivered = new Map();
  }

  get working(): string[] {
    return [...this.#owed];
  }

  get running(): boolean {
    return this.#running.size > 0;
  }

  /** Begins the calls that are new. `waiting` is all that the service waits for. */
  begin(waiting: wire.Call[]): void {
    const keys = new Set(waiting.map((call) => call.key));
    for (const [key, controller] of this.#running) {
      if (!keys.has(key)) controller.abort(new Error("The cell no longer waits for this call."));
    }
    for (const call of waiting) {
      if (this.#seen.has(call.key)) {
        this.#resend(call.key);
        continue;
      }
      this.#seen.add(call.key);
      this.#owed.add(call.key);
      void this.#carryOut(call);
    }
  }

  /** Fails the calls that another process was sent and may have carried out, unless that is harmless. */
  disown(waiting: wire.Call[]): void {
    for (const { key, flow } of waiting) {
      if (this.#catalog.get(flow)?.idempotent) continue;
      this.#seen.add(key);
      this.#queue(failure(key, new ToolError(`The call to "${flow}" was under way when its host stopped, so its effect is unknown.`, {
        hint: "Check whether it took effect before you call it again.",
      })));
    }
  }

  /** The next replies to post, as many as one request may hold. */
  take(): Reply[] {
    let count = 0;
    for (let size = 0; count < Math.min(this.#ready.length, this.#batchSize); count++) {
      size += this.#ready[count].json.length;
      if (count > 0 && size > maxBatchChars) break;
    }
    return this.#ready.splice(0, count);
  }

  delivered(batch: Reply[]): void {
    for (const reply of batch) {
      this.#owed.delete(reply.key);
      this.#delivered?.set(reply.key, reply);
    }
  }

  /** The service would not take these. Sent one by one, the reply at fault becomes its call's failure. */
  refused(batch: Reply[], refusal: Error): void {
    if (batch.length > 1) {
      this.#batchSize = 1;
      this.#ready.unshift(...batch);
      return;
    }
    const instead = failure(batch[0].key, new ToolError(`The tool's result can't be sent. ${refusal.message}`));
    if (instead.json === batch[0].json) throw refusal;
    this.#ready.unshift(instead);
  }

  resendAll(): void {
    for (const key of this.#delivered?.keys() ?? []) this.#resend(key);
  }

  abort(reason: unknown): void {
    for (const controller of this.#running.values()) controller.abort(reason);
  }

  #resend(key: string): void {
    const reply = this.#delivered?.get(key);
    if (reply && !this.#owed.has(key)) this.#queue(reply);
  }

  #queue(reply: Reply): void {
    this.#owed.add(reply.key);
    this.#ready.push(reply);
  }

  async #carryOut({ key, flow: name, input }: wire.Call): Promise<void> {
    const controller = new AbortController();
    this.#running.set(key, controller);
    let reply: Reply;
    try {
      const tool = this.#catalog.get(name);
      if (!tool) throw new ToolError(`The host has no function for "${name}" now.`, { hint: "The run was resumed without this tool." });
      const valid = await validate(tool.input, input);
      controller.signal.throwIfAborted();
      reply = success(key, await tool.execute(valid, { key, name, signal: controller.signal }));
    } catch (error) {
      reply = failure(key, error);
    }
    this.#running.delete(key);
    this.#queue(reply);
    this.onReady();
  }
}

function success(key: string, value: unknown): Reply {
  let json: string;
  try {
    json = encode(value, "result");
  } catch (error) {
    throw new ToolError(`The tool's result can't be sent: ${messageOf(error)}`);
  }
  const bytes = Buffer.byteLength(json);
  if (bytes > maxValueBytes) {
    throw new ToolError(`The tool's result is ${bytes} bytes of JSON, and may be 16 MiB.`, { hint: "Ask for less at a time." });
  }
  return { key, json: `{"key":${JSON.stringify(key)},"value":${json}}` };
}

function failure(key: string, thrown: unknown): Reply {
  const error: wire.Result["error"] = { message: messageOf(thrown).slice(0, maxMessageChars) };
  if (thrown instanceof ToolError) {
    error.code = thrown.code;
    error.hint = thrown.hint && String(thrown.hint).slice(0, maxMessageChars);
  }
  return { key, json: JSON.stringify({ key, error }) };
}

// The stack is left out: it names the host's files.
function messageOf(thrown: unknown): string {
  try {
    if (typeof thrown !== "object" || thrown === null) return String(thrown);
    const { message, name } = thrown as Partial<Error>;
    return String(message || (thrown instanceof Error ? name : encode(thrown, "error")));
  } catch {
    return "The tool threw something that has no message.";
  }
}
