/// <reference lib="esnext.disposable" preserve="true" />
import { resolve } from "node:path";
import { unlessAborted } from "./abort.js";
import { CellblockError, checkOptions } from "./errors.js";
import { type FileContent, fileEntries, toBytes } from "./files.js";
import { encode } from "./json.js";
import { cleanUpMs, type CollectOptions, type ExecResult, Process, remove, stdinBytes } from "./process.js";
import type { Service } from "./service.js";
import { checkLimits } from "./session.js";
import type * as wire from "./wire.js";

export interface JailOptions extends wire.JailRequest {
  /** Written first, as by `writeFile`. */
  files?: Record<string, FileContent>;
  /** It outlives this client, until its lifetime or its daemon ends. */
  keep?: boolean;
  /** Gives up the opening. */
  signal?: AbortSignal;
}

export interface ProcessOptions extends Omit<wire.ProcessRequest, "argv" | "stdin"> {
  stdin?: FileContent;
  /** Gives up the start. */
  signal?: AbortSignal;
}

export interface ExecOptions extends Pick<ProcessOptions, "env" | "cwd" | "stdin" | "timeMs">, CollectOptions {}

/** @internal */
export const policyOptions = ["ro", "rw", "allowHosts", "limits", "files"];
/** @internal */
export const execOptions = ["env", "cwd", "stdin", "timeMs", "onOutput", "maxOutputBytes", "signal"];

/** A private /tmp and the granted paths and hosts, for any number of programs. */
export class Jail {
  /** What `getJail` takes. */
  readonly id: string;
  /** What is really in force, as the service read it back. */
  readonly policy: wire.JailPolicy;
  readonly #service: Service;
  readonly #path: string;
  /** The client's jails that end with it. */
  readonly #owned?: Set<{ close(): Promise<void> }>;

  /** @internal The client's own daemon shares its files, so there a relative path has a meaning. */
  static async open(service: Service, options: JailOptions, owned: Set<{ close(): Promise<void> }>, local: boolean): Promise<Jail> {
    checkOptions("jail", options, [...policyOptions, "metadata", "keep", "signal"]);
    const { files, keep, signal, ...fields } = options;
    const entries = fileEntries(files);
    checkLimits(fields.limits);
    for (const name of ["ro", "rw"] as const) {
      if (local && Array.isArray(fields[name])) fields[name] = fields[name].map((path) => path && resolve(path));
    }
    const info = await service.request<wire.JailInfo>({ method: "POST", path: "/v1/jails", body: encode(fields, "options"), key: crypto.randomUUID(), giveUp: signal });
    const jail = new Jail(service, info, keep ? undefined : owned);
    try {
      for (const [path, content] of entries) await unlessAborted(jail.writeFile(path, content), signal);
      signal?.throwIfAborted();
    } catch (error) {
      await jail.#remove(cleanUpMs).catch(() => {});
      throw error;
    }
    return jail;
  }

  /** @internal */
  static async find(service: Service, id: string): Promise<Jail> {
    return new Jail(service, await service.request({ method: "GET", path: `/v1/jails/${checkId(id, "jail")}` }));
  }

  /** @internal */
  static async list(service: Service, metadata: Record<string, string>): Promise<wire.JailInfo[]> {
    const query = String(new URLSearchParams(Object.entries(metadata).map(([key, value]): [string, string] => [`meta.${key}`, value])));
    return (await service.request<{ jails: wire.JailInfo[] }>({ method: "GET", path: `/v1/jails${query && "?"}${query}` })).jails;
  }

  private constructor(service: Service, info: wire.JailInfo, owned?: Set<{ close(): Promise<void> }>) {
    this.id = info.id;
    this.policy = info.policy;
    this.#service = service;
    this.#path = `/v1/jails/${info.id}`;
    this.#owned = owned?.add(this);
  }

  /** Runs a program to its end, with no shell. However it ends, that is a result and not an exception. */
  async exec(argv: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
    checkOptions("exec", options, execOptions);
    const { env, cwd, stdin = "", timeMs, signal, maxOutputBytes = 0 } = options;
    if (!(maxOutputBytes >= 0)) throw new TypeError("maxOutputBytes must be a number of bytes, 0 or more.");
    const input = await toBytes("stdin", stdin);
    const rest = input.subarray(stdinBytes);
    const process = await this.start(argv, { env, cwd, stdin: input.subarray(0, stdinBytes), openStdin: rest.length > 0, timeMs, lossless: true, signal });
    return process.finish(rest, options);
  }

  /** Starts a program, with no shell. */
  async start(argv: readonly string[], options: ProcessOptions = {}): Promise<Process> {
    checkOptions("start", options, ["env", "cwd", "stdin", "openStdin", "timeMs", "keepBytes", "lossless", "signal"]);
    if (!Array.isArray(argv)) throw new TypeError('argv is an array, such as ["ls", "-l"]. For a command line, give ["sh", "-c", line].');
    const { stdin, signal, ...fields } = options;
    checkLimits({ timeMs: fields.timeMs });
    const body = encode({ ...fields, argv, stdin: stdin === undefined ? undefined : await toBytes("stdin", stdin) }, "options");
    const starting = this.#service
      .request<wire.ProcessInfo>({ method: "POST", path: `${this.#path}/processes`, body, key: crypto.randomUUID(), giveUp: signal })
      .then(({ id }) => {
        const process = new Process(this.#service, this.#path, id);
        // Its caller has gone, and nobody else has its id.
        if (signal?.aborted) void process.discard();
        return process;
      });
    return unlessAborted(starting, signal);
  }

  /** Those that run and those that have ended, oldest first. */
  async processes(): Promise<wire.ProcessInfo[]> {
    return (await this.#service.request<{ processes: wire.ProcessInfo[] }>({ method: "GET", path: `${this.#path}/processes` })).processes;
  }

  /** Finds one that was started before, by any client. */
  async process(id: string): Promise<Process> {
    const process = new Process(this.#service, this.#path, checkId(id, "process"));
    await process.status();
    return process;
  }

  /** A relative path starts from /tmp. The mode is 0o644 by default. */
  async writeFile(path: string, content: FileContent, options: { mode?: number } = {}): Promise<void> {
    checkOptions("writeFile", options, ["mode"]);
    const query = options.mode === undefined ? "" : `?mode=${encodeURIComponent(options.mode.toString(8))}`;
    const body = await toBytes(`The content of the file "${path}"`, content);
    await this.#service.request({ method: "PUT", path: this.#file(path) + query, body, key: crypto.randomUUID() });
  }

  /** A file over `maxBytes` is refused whole, as `too_large`. */
  async readFile(path: string, options?: { maxBytes?: number }): Promise<Uint8Array>;
  async readFile(path: string, options: "utf8" | "utf-8" | { encoding: "utf8" | "utf-8"; maxBytes?: number }): Promise<string>;
  async readFile(path: string, given: string | { encoding?: string; maxBytes?: number } = {}): Promise<Uint8Array | string> {
    const options = typeof given === "string" ? { encoding: given } : given;
    checkOptions("readFile", options, ["encoding", "maxBytes"]);
    const query = options.maxBytes === undefined ? "" : `?maxBytes=${encodeURIComponent(options.maxBytes)}`;
    const bytes = await this.#service.request<Uint8Array>({ method: "GET", path: this.#file(path) + query });
    return options.encoding ? new TextDecoder(options.encoding, { ignoreBOM: true }).decode(bytes) : bytes;
  }

  /** Its state, its usage and the connections that it refused. */
  status(): Promise<wire.JailInfo> {
    return this.#service.request({ method: "GET", path: this.#path });
  }

  /** Destroys it, unless it was opened with `keep` or by `getJail`. */
  async close(): Promise<void> {
    // One that can't be destroyed now ends with its lifetime, and the error would hide the caller's own.
    if (this.#owned?.has(this)) await this.#remove(cleanUpMs).catch(() => {});
  }

  /** Ends it, with its processes and its /tmp. */
  destroy(): Promise<void> {
    return this.#remove();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #remove(retryMs?: number): Promise<void> {
    await remove(this.#service, this.#path, retryMs);
    this.#owned?.delete(this);
  }

  // As one segment, so that no part of it can lead to another route.
  #file(path: string): string {
    if (typeof path !== "string" || path === "") throw new TypeError("A file needs a name.");
    return `${this.#path}/files/${encodeURIComponent((path.startsWith("/") ? path : `/tmp/${path}`).toWellFormed())}`;
  }
}

function checkId(id: string, of: string): string {
  if (typeof id !== "string" || !/^[a-z0-9]+$/.test(id)) throw new CellblockError("not_found", `${JSON.stringify(id)} is not the id of a ${of}.`);
  return id;
}
