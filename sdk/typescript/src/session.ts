/// <reference lib="esnext.disposable" preserve="true" />
import { AsyncLocalStorage } from "node:async_hooks";
import { onAbort, unlessAborted } from "./abort.js";
import { CellblockError, checkOptions, hasCode } from "./errors.js";
import { type FileContent, fileEntries, RunFiles } from "./files.js";
import { type Callbacks, type Decision, FrameDriver } from "./frame.js";
import { encode } from "./json.js";
import { type Result, toResult } from "./result.js";
import type { Service } from "./service.js";
import { type Catalog, extend, toFlows, type Tools } from "./tools.js";
import type * as wire from "./wire.js";

export interface CellOptions extends Callbacks {
  /** Added to the client's and the session's, for this cell. */
  tools?: Tools;
  /** The cell's `ctx.input`. */
  input?: unknown;
  /** Written under /data before the cell runs. */
  files?: Record<string, FileContent>;
  limits?: wire.Limits;
  /** Default: JavaScript, or TypeScript if it parses only as that. */
  lang?: "js" | "ts";
  /** Stands for the cell in stacks. */
  name?: string;
  /** The code is a model's reply, and its fenced blocks are the cell. */
  markdown?: boolean;
  /** Kills the cell. The promise rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface ForkOptions {
  /** Added to the session's. */
  metadata?: Record<string, string>;
  /** For the fork of a session that has one. Default: a new one, drawn at random. */
  seed?: number | bigint;
  /** Gives up the fork. */
  signal?: AbortSignal;
}

/** @internal */
export const cellOptions = ["tools", "input", "files", "limits", "lang", "name", "markdown", "signal", "onPrint", "onApproval"];

/** @internal */
export interface SessionSetup {
  service: Service;
  run: wire.Run;
  catalog: Catalog;
  callbacks: Callbacks;
  /** Whether the run stays when the session is closed. */
  kept: boolean;
  /** Its stored flows may not be the catalog's. */
  resumed?: boolean;
  /** No user's code holds it. */
  hidden?: boolean;
  /** Sends a request that opens a run, and makes a session of it. */
  open: (request: { path: string; body: string; signal?: AbortSignal }, setup: Opening) => Promise<Session>;
  onClose: (closing: Promise<void>) => void;
}

/** @internal */
export type Opening = Omit<SessionSetup, "run" | "open" | "onClose">;

// The frames whose tools and callbacks the current code was called from.
const within = new AsyncLocalStorage<FrameDriver[]>();
const cleanUpMs = 5000;

/** A realm whose names and files last from cell to cell. Cells that are given together run in turn. */
export class Session {
  /** What `resume` takes. */
  readonly id: string;
  readonly durable: boolean;
  /** The latest cell's result. After `resume`, that of the run's last cell. */
  last: Result | undefined;
  readonly #setup: SessionSetup;
  readonly #path: string;
  readonly #files: RunFiles;
  readonly #closed = new AbortController();
  #turn: Promise<unknown> = Promise.resolve();
  #current?: { cancel: () => void; done: Promise<unknown> };
  #driver?: FrameDriver;
  #source?: string;
  #closing?: Promise<void>;

  /** @internal */
  constructor(setup: SessionSetup) {
    this.id = setup.run.id;
    this.durable = setup.run.durable;
    this.#setup = setup;
    this.#path = runPath(this.id);
    this.#files = new RunFiles(setup.service, this.#path);
  }

  /** Runs a cell. Its failure is a result; only a refusal by the service is an exception. */
  async run<Value = unknown>(code: string, options: CellOptions = {}): Promise<Result<Value>> {
    checkOptions("run", options, cellOptions);
    checkCode(code);
    const { tools, input, files, limits, lang, name, markdown, signal } = options;
    const catalog = extend(this.#setup.catalog, tools);
    if (!this.durable) refuseApprovals(catalog, "Open the session with onApproval or durable: true.");
    const contents = fileEntries(files);
    checkLimits(limits);
    return this.#frame(catalog, options, async (driver) => {
      const flows = tools || this.#setup.resumed ? await toFlows(catalog) : undefined;
      const body = encode({ source: code, name, lang, markdown, limits, input, flows } satisfies wire.CellRequest, "options");
      for (const [path, content] of contents) await this.#files.write(path, content, signal);
      this.#source = code;
      return driver.run(body);
    }) as Promise<Result<Value>>;
  }

  /** Decides on the call that a durable session without `onApproval` has stopped at, and goes on with its cell. */
  async decide<Value = unknown>(decision: Decision, options: Pick<CellOptions, "tools" | "onPrint" | "onApproval" | "signal"> = {}): Promise<Result<Value>> {
    checkOptions("decide", options, ["tools", "onPrint", "onApproval", "signal"]);
    // The call is the one that the caller has seen, and never one that came to wait since.
    const seen = this.last?.pending?.key;
    return this.#frame(extend(this.#setup.catalog, options.tools), options, async (driver) => {
      const run = await this.#setup.service.request<wire.Run>({ method: "GET", path: this.#path });
      if (run.state !== "approval") throw new CellblockError("conflict", "No call of this session waits for approval.");
      if (seen !== undefined && run.frame?.outcome.call?.key !== seen) {
        throw new CellblockError("conflict", "That call has been decided, and another waits. Resume the run to see it.");
      }
      return driver.join(run, decision ?? null);
    }) as Promise<Result<Value>>;
  }

  /** Opens a session with this one's names, files and tools, once its earlier cells have ended. It is durable if this one is, and outlives it. */
  async fork(options: ForkOptions = {}): Promise<Session> {
    checkOptions("fork", options, ["metadata", "seed", "signal"]);
    const { metadata, seed, signal } = options;
    const { service, catalog, callbacks, kept, resumed, open } = this.#setup;
    const body = encode({ metadata: checkMetadata(metadata), seed }, "options");
    const forked = this.#inTurn(async () => {
      signal?.throwIfAborted();
      const fork = await open({ path: `${this.#path}/fork`, body, signal }, { service, catalog, callbacks, kept: kept && this.durable, resumed });
      fork.last = this.last;
      if (this.#closed.signal.aborted) await fork.delete(); // its caller has had an error instead
      return fork;
    });
    return unlessAborted(forked, signal);
  }

  /** Kills the cell under way, whose result is then `killed`. The realm is as it was before that cell. */
  async cancel(): Promise<void> {
    const current = this.#current;
    if (!current) return void (await this.#setup.service.request({ method: "POST", path: `${this.#path}/cancel`, body: "{}" }));
    current.cancel();
    await current.done;
  }

  /** The TypeScript of this session's tools and any more, for a prompt. */
  async declarations(tools?: Tools): Promise<string> {
    return declare(this.#setup.service, extend(this.#setup.catalog, tools));
  }

  async writeFile(path: string, content: FileContent): Promise<void> {
    return this.#inTurn(() => this.#files.write(path, content));
  }

  async readFile(path: string): Promise<Uint8Array>;
  async readFile(path: string, encoding: "utf8" | "utf-8"): Promise<string>;
  async readFile(path: string, encoding?: string): Promise<Uint8Array | string> {
    this.#closed.signal.throwIfAborted();
    const bytes = await this.#files.read(path);
    return encoding ? new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes) : bytes;
  }

  async listFiles(): Promise<wire.Files> {
    this.#closed.signal.throwIfAborted();
    return this.#files.list();
  }

  /** Ends the session. A run that is durable or was resumed stays, for `resume`. */
  close(): Promise<void> {
    if (!this.#closing) {
      const reason = new CellblockError("closed", "The session is closed.");
      this.#closed.abort(reason);
      this.#driver?.leave(reason);
      // A run that can't be deleted now expires by itself, and the error would hide the caller's own.
      this.#closing = this.#setup.kept ? Promise.resolve() : this.#remove(Math.min(cleanUpMs, this.#setup.service.retryMs)).catch(() => {});
      this.#setup.onClose(this.#closing);
    }
    return this.#closing;
  }

  /** Ends the session, and removes its run from the store. */
  async delete(): Promise<void> {
    await this.close();
    await this.#remove();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal Finishes the frame that a resumed run was in. */
  async catchUp(signal?: AbortSignal): Promise<void> {
    await this.#frame(this.#setup.catalog, { signal }, (driver) => driver.join(this.#setup.run));
  }

  async #remove(retryMs?: number): Promise<void> {
    try {
      await this.#setup.service.request({ method: "DELETE", path: this.#path, retryMs });
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
    }
  }

  #frame(catalog: Catalog, options: CellOptions, begin: (driver: FrameDriver) => Promise<wire.Frame | undefined>): Promise<Result | undefined> {
    const { service, callbacks, hidden } = this.#setup;
    const { signal, onPrint = callbacks.onPrint, onApproval = callbacks.onApproval } = options;
    const outer = within.getStore() ?? [];
    const work = async () => {
      signal?.throwIfAborted();
      const driver = (this.#driver = new FrameDriver(service, { path: this.#path, durable: this.durable }, catalog, { onPrint, onApproval }));
      const forget = onAbort(signal, () => driver.abandon(signal!.reason));
      try {
        // Tracking slows every promise of the program, so it is kept to sessions that a tool could call.
        const ended = hidden ? begin(driver) : within.run([...outer.filter((each) => each.busy), driver], begin, driver);
        this.#current = { cancel: () => driver.cancel(new Error("The cell was cancelled.")), done: ended.catch(() => {}) };
        const frame = await ended;
        signal?.throwIfAborted();
        return (this.last = frame && toResult(frame, await this.#files.readAll(frame.files), this.#source));
      } finally {
        forget();
        this.#current = this.#driver = undefined;
      }
    };
    return unlessAborted(this.#inTurn(work), signal);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.#driver?.busy && within.getStore()?.includes(this.#driver)) {
      throw new CellblockError("conflict", "A session's own tool can't give it a cell or a file: each would wait for the other. Use the client, or another session.");
    }
    const result = this.#turn.then(() => {
      this.#closed.signal.throwIfAborted();
      return work();
    });
    this.#turn = result.catch(() => {});
    return unlessAborted(result, this.#closed.signal);
  }
}

/** @internal */
export function runPath(id: string): string {
  if (typeof id !== "string" || !/^[a-z0-9]+$/.test(id)) throw new CellblockError("not_found", `${JSON.stringify(id)} is not the id of a run.`);
  return `/v1/runs/${id}`;
}

/** @internal */
export function checkCode(code: unknown): void {
  if (typeof code !== "string") throw new TypeError(`The code must be a string, and is ${code === null ? "null" : typeof code}.`);
}

/** @internal JSON would drop an undefined value, and a query would make text of anything. */
export function checkMetadata(metadata: Record<string, string> | undefined): Record<string, string> | undefined {
  if (metadata !== undefined && (typeof metadata !== "object" || metadata === null || Symbol.iterator in metadata)) throw new TypeError("metadata must be a plain object of strings.");
  for (const [key, value] of Object.entries(metadata ?? {})) {
    if (typeof value !== "string") throw new TypeError(`The metadata ${JSON.stringify(key)} must be a string, and is ${value === null ? "null" : typeof value}.`);
  }
  return metadata;
}

/** @internal JSON would make such a limit null, which stands for the default. */
export function checkLimits(limits: wire.Limits | undefined): void {
  for (const [name, limit] of Object.entries(limits ?? {})) {
    if (typeof limit === "number" && !Number.isFinite(limit)) throw new TypeError(`The limit ${name} must be a finite number, and is ${limit}.`);
  }
}

/** @internal */
export function refuseApprovals(catalog: Catalog, remedy: string): void {
  for (const [name, { approval }] of catalog) {
    if (approval) throw new TypeError(`The tool "${name}" needs approval, for which a run must be durable. ${remedy}`);
  }
}

/** @internal */
export async function declare(service: Service, catalog: Catalog): Promise<string> {
  const body = encode({ profile: "standard", flows: await toFlows(catalog) } satisfies wire.DeclarationsRequest, "options");
  return service.request({ method: "POST", path: "/v1/declarations", body });
}
