// A program in a jail, over the service's routes.
import { checkOptions, hasCode } from "./errors.js";
import { type FileContent, toBytes } from "./files.js";
import { encode } from "./json.js";
import type { Service } from "./service.js";
import type * as wire from "./wire.js";

export type Stream = wire.Chunk["stream"];

/** A piece of output. Offsets count the bytes of both streams together. */
export interface Chunk {
  stream: Stream;
  offset: number;
  data: Uint8Array;
}

/** How a program ended, and what it wrote. */
export interface ExecResult {
  /** It exited with 0, and all its output is here. */
  ok: boolean;
  /** Its exit code, unless it was signalled or killed. */
  code?: number;
  outcome: wire.JailOutcome;
  stdout: string;
  stderr: string;
  stdoutBytes: Uint8Array;
  stderrBytes: Uint8Array;
  usage: wire.JailUsage;
  /** The connections that the jail's policy refused. */
  refused: wire.EgressRefusal[];
  /** It wrote more than `maxOutputBytes`, and was killed if it was still running. */
  truncated: boolean;
}

export interface CollectOptions {
  /** Gets the text as it comes. If it throws, the program is killed. */
  onOutput?: (text: string, stream: Stream) => unknown;
  /** A program that writes more is killed. Default: 64 MiB. */
  maxOutputBytes?: number;
  /** Kills the program, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** @internal Larger input goes in several requests, each well under the service's cap on a body. */
export const stdinBytes = 1 << 20;
/** @internal */
export const cleanUpMs = 2000;

/** A program in a jail, with all that it starts. */
export class Process {
  readonly id: string;
  readonly #service: Service;
  readonly #path: string;
  #writing: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(service: Service, jailPath: string, id: string) {
    this.id = id;
    this.#service = service;
    this.#path = `${jailPath}/processes/${id}`;
  }

  status(): Promise<wire.ProcessInfo> {
    return this.#service.request({ method: "GET", path: this.#path });
  }

  /** Gives its status when it has ended, or after the timeout. */
  async wait(options: { timeoutMs?: number; signal?: AbortSignal } = {}): Promise<wire.ProcessInfo> {
    checkOptions("wait", options, ["timeoutMs", "signal"]);
    return this.#post("wait", { waitMs: options.timeoutMs }, options.signal);
  }

  /** Kills its whole tree. With a name such as "SIGTERM", only sends that to the program. */
  async kill(signal?: string): Promise<wire.ProcessInfo> {
    return this.#post("kill", { signal });
  }

  /** Adds to its stdin, which must have been left open. Writes go in turn, and wait while the program does not read. */
  write(data: FileContent): Promise<void> {
    return this.#inTurn(async () => {
      const bytes = await toBytes("stdin", data);
      for (let at = 0; at < bytes.length; at += stdinBytes) await this.#post("stdin", { data: bytes.subarray(at, at + stdinBytes) });
    });
  }

  closeStdin(): Promise<void> {
    return this.#inTurn(async () => void (await this.#post("stdin", { close: true })));
  }

  /** Gives its output as it comes, until it ends. A gap in the offsets is output that was no longer kept. */
  async *output(options: { offset?: number; signal?: AbortSignal } = {}): AsyncGenerator<Chunk, void> {
    checkOptions("output", options, ["offset", "signal"]);
    for await (const { chunks } of this.#pages(options.offset ?? 0, options.signal)) yield* chunks;
  }

  /** Kills it, and has the service forget it and its output. */
  delete(): Promise<void> {
    return remove(this.#service, this.#path);
  }

  /** @internal Sends the rest of its input, gathers its output, and deletes it. */
  async finish(input: Uint8Array, { onOutput, maxOutputBytes = 64 << 20, signal }: CollectOptions): Promise<ExecResult> {
    if (input.length > 0) void this.#feed(input);
    const begin = () => ({ parts: [] as Uint8Array[], decoder: new TextDecoder("utf-8", { ignoreBOM: true }) });
    const streams = { stdout: begin(), stderr: begin() };
    const tell = async (stream: Stream, data?: Uint8Array) => {
      const text = onOutput && streams[stream].decoder.decode(data, { stream: data !== undefined });
      if (text) await onOutput(text, stream);
    };
    try {
      let room = maxOutputBytes;
      let ended: wire.ProcessInfo | undefined;
      for await (const page of this.#pages(0, signal)) {
        for (const { stream, data } of page.chunks) {
          const part = data.subarray(0, Math.max(room, 0));
          room -= data.length;
          streams[stream].parts.push(part);
          await tell(stream, part);
        }
        ended = page.process;
        if (room < 0) break;
      }
      const { outcome, usage, refused = [] } = (ended ?? (await this.kill())) as Required<wire.ProcessInfo>;
      await tell("stdout");
      await tell("stderr");
      const [stdoutBytes, stderrBytes] = [Buffer.concat(streams.stdout.parts), Buffer.concat(streams.stderr.parts)];
      const [{ code }, truncated] = [outcome, room < 0];
      return { ok: code === 0 && !truncated, code, outcome, stdout: String(stdoutBytes), stderr: String(stderrBytes), stdoutBytes, stderrBytes, usage, refused, truncated };
    } finally {
      await this.discard();
    }
  }

  /** @internal What can't be deleted now ends with its jail. */
  async discard(): Promise<void> {
    await remove(this.#service, this.#path, cleanUpMs).catch(() => {});
  }

  async #feed(input: Uint8Array): Promise<void> {
    try {
      await this.write(input);
      await this.closeStdin();
    } catch (error) {
      // A conflict says that it ended without reading it all. Otherwise it would wait for the rest for ever.
      if (!hasCode(error, "conflict")) await this.kill().catch(() => {});
    }
  }

  async *#pages(offset: number, signal?: AbortSignal): AsyncGenerator<{ chunks: Chunk[]; process?: wire.ProcessInfo }> {
    for (let page: wire.Output | undefined; !page?.process; offset = page.next) {
      page = await this.#service.request<wire.Output>({ method: "GET", path: `${this.#path}/output?offset=${encodeURIComponent(offset)}`, waits: true, signal });
      yield { chunks: page.chunks.map((chunk) => ({ ...chunk, data: Buffer.from(chunk.data, "base64") })), process: page.process };
    }
  }

  #post(route: string, fields: object, signal?: AbortSignal): Promise<wire.ProcessInfo> {
    return this.#service.request({ method: "POST", path: `${this.#path}/${route}`, body: encode(fields, "options"), key: crypto.randomUUID(), waits: true, signal });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#writing.then(work);
    this.#writing = done.catch(() => {});
    return done;
  }
}

/** @internal */
export async function remove(service: Service, path: string, retryMs = Infinity): Promise<void> {
  try {
    await service.request({ method: "DELETE", path, retryMs: Math.min(retryMs, service.retryMs) });
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
  }
}
