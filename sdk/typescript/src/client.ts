/// <reference lib="esnext.disposable" preserve="true" />
import { unlessAborted } from "./abort.js";
import { parseAddress } from "./address.js";
import { daemonOptions, type DaemonOptions } from "./config.js";
import { Daemon, settle } from "./daemon.js";
import { CellblockError, checkOptions } from "./errors.js";
import { fileEntries } from "./files.js";
import type { Callbacks } from "./frame.js";
import { execOptions, type ExecOptions, Jail, type JailOptions, policyOptions } from "./jail.js";
import { encode } from "./json.js";
import type { ExecResult } from "./process.js";
import type { Result } from "./result.js";
import { Service } from "./service.js";
import { cellOptions, type CellOptions, checkCode, checkLimits, checkMetadata, declare, type Opening, refuseApprovals, runPath, Session } from "./session.js";
import { type Catalog, extend, toFlows, type Tools } from "./tools.js";
import type * as wire from "./wire.js";

export interface ClientOptions {
  /** For every run. */
  tools?: Tools;
  /** For every run. */
  limits?: wire.Limits;
  /** How long a request is tried again after it first fails. Default: 30,000. */
  retryMs?: number;
}

export interface StartOptions extends ClientOptions, DaemonOptions {
  /** Gives up the start. */
  signal?: AbortSignal;
}

export interface ConnectOptions extends ClientOptions {
  /** `http://HOST:PORT`, `https://HOST` or `unix:PATH`. */
  url: string | URL;
  token?: string;
  /** The PEM certificates to trust, in place of the usual ones. */
  ca?: string | Uint8Array;
}

interface RealmOptions {
  /** Makes `Math.random` and `crypto` repeatable. */
  seed?: number | bigint;
  /** Pins the clock, at a date or an RFC 3339 time. */
  now?: Date | string;
}

export interface RunOptions extends CellOptions, RealmOptions {}

export interface SessionOptions extends RealmOptions, Callbacks, Pick<CellOptions, "tools" | "input" | "files" | "limits"> {
  /** Stores the run, so that a later process can `resume` it. */
  durable?: boolean;
  /** Shown with the run, and finds it again in `runs`. No cell sees it. */
  metadata?: Record<string, string>;
  /** Gives up the opening. */
  signal?: AbortSignal;
}

export interface ListOptions {
  /** Keeps only the runs that have all of it. */
  metadata?: Record<string, string>;
}

export type ResumeOptions = Pick<CellOptions, "tools" | "onPrint" | "onApproval" | "signal">;

export interface SmokeOptions extends Omit<wire.SmokeRequest, "source"> {
  signal?: AbortSignal;
}

const clientOptions = ["tools", "limits", "retryMs"];

/** Runs cells in a daemon of its own, or in a shared service. While it is idle, it does not keep Node alive. */
export class Cellblock {
  #service: Service;
  readonly #catalog: Catalog;
  readonly #limits?: wire.Limits;
  #daemon?: Daemon;
  #restarting?: Promise<void>;
  readonly #sessions = new Set<Session>();
  readonly #jails = new Set<Jail>();
  readonly #opening = new Set<Promise<unknown>>();
  readonly #closed = new AbortController();
  #closing?: Promise<void>;

  /** Starts a private daemon, which ends with this program. It needs Linux. */
  static async start(options: StartOptions = {}): Promise<Cellblock> {
    if (options?.["url" as keyof StartOptions] !== undefined) throw new TypeError("For a service at a URL, use Cellblock.connect({ url, token }).");
    checkOptions("Cellblock.start", options, [...clientOptions, ...daemonOptions, "signal"]);
    const catalog = checkClient(options);
    const daemon = await Daemon.start(settle(options), options.signal);
    return new Cellblock(serviceOf(daemon, options.retryMs), catalog, options.limits, daemon);
  }

  /** Uses a running `supervisor serve`, from any system. Nothing is sent until the first call. */
  static connect(options: ConnectOptions): Cellblock {
    if (!options?.url) throw new TypeError("Cellblock.connect needs { url }.");
    for (const name of daemonOptions) {
      if ((options as DaemonOptions)[name] === undefined) continue;
      throw new TypeError(`${name} configures the client's own daemon, and a shared service takes none of that from a client. Set it in the service's configuration, or use Cellblock.start().`);
    }
    checkOptions("Cellblock.connect", options, ["url", "token", "ca", ...clientOptions]);
    const catalog = checkClient(options);
    return new Cellblock(new Service(parseAddress(options.url), options), catalog, options.limits);
  }

  private constructor(service: Service, catalog: Catalog, limits?: wire.Limits, daemon?: Daemon) {
    if (!(service instanceof Service)) throw new TypeError("Use await Cellblock.start(), or Cellblock.connect({ url, token }).");
    this.#service = service;
    this.#catalog = catalog;
    this.#limits = limits;
    this.#daemon = daemon;
  }

  /** Runs one cell in a new realm. Its failure is a result; only a refusal by the service is an exception. */
  async run<Value = unknown>(code: string, options: RunOptions = {}): Promise<Result<Value>> {
    checkOptions("run", options, [...cellOptions, "seed", "now"]);
    checkCode(code);
    const { tools, input, limits, seed, now, onApproval, ...cell } = options;
    const session = await this.#open({ tools, input, limits, seed, now, onApproval, signal: cell.signal }, true);
    try {
      return await session.run(code, cell);
    } finally {
      void session.close();
    }
  }

  /** Opens a realm for several cells. */
  async session(options: SessionOptions = {}): Promise<Session> {
    checkOptions("session", options, ["tools", "input", "files", "limits", "seed", "now", "durable", "metadata", "onPrint", "onApproval", "signal"]);
    const files = fileEntries(options.files);
    const session = await this.#open(options, false);
    try {
      await unlessAborted(Promise.all(files.map(([path, content]) => session.writeFile(path, content))), options.signal);
    } catch (error) {
      await session.delete().catch(() => {});
      throw error;
    }
    return session;
  }

  /** Opens a run again, and finishes the cell that it was in. That cell's result is the session's `last`. */
  async resume(id: string, options: ResumeOptions = {}): Promise<Session> {
    checkOptions("resume", options, ["tools", "onPrint", "onApproval", "signal"]);
    const catalog = extend(this.#catalog, options.tools);
    const service = await this.#live();
    const run = await service.request<wire.Run>({ method: "GET", path: runPath(id), signal: options.signal });
    const session = this.#adopt({ service, run, catalog, callbacks: options, kept: true, resumed: true });
    try {
      await session.catchUp(options.signal);
    } catch (error) {
      this.#sessions.delete(session);
      throw error;
    }
    return session;
  }

  /** The runs that are open or stored, oldest first. */
  async runs(options: ListOptions = {}): Promise<wire.RunSummary[]> {
    return this.#list("runs", options);
  }

  /** The calls that wait for approval. */
  async approvals(options: ListOptions = {}): Promise<wire.WaitingApproval[]> {
    return this.#list("approvals", options);
  }

  async #list<Item>(what: "runs" | "approvals", options: ListOptions): Promise<Item[]> {
    checkOptions(what, options, ["metadata"]);
    const query = new URLSearchParams(Object.entries(checkMetadata(options.metadata) ?? {}).map(([key, value]): [string, string] => [`meta.${key}`, value]));
    const service = await this.#live();
    for (let found: Item[] = []; ; ) {
      const page = await service.request<Record<typeof what, Item[]> & { next?: string }>({ method: "GET", path: `/v1/${what}${query.size ? `?${query}` : ""}` });
      found = found.concat(page[what]);
      if (!page.next) return found;
      query.set("cursor", page.next);
    }
  }

  /** TypeScript for a prompt: the daemon's flows, the client's tools and these. */
  async declarations(tools?: Tools): Promise<string> {
    return declare(await this.#live(), extend(this.#catalog, tools));
  }

  /** Renders a React component, an HTML page, an SVG drawing or a Mermaid diagram, and says whether it works. */
  async smoke(source: string, options: SmokeOptions = {}): Promise<wire.Verdict> {
    checkCode(source);
    const { signal, ...fields } = options;
    return (await this.#live()).request({ method: "POST", path: "/v1/smoke", body: encode({ ...fields, source }, "options"), signal });
  }

  /** Runs one program in a jail of its own. The options are those of `jail`, and of the jail's `exec`. */
  async exec(argv: readonly string[], options: ExecOptions & Omit<JailOptions, "metadata" | "keep"> = {}): Promise<ExecResult> {
    checkOptions("exec", options, [...policyOptions, ...execOptions]);
    const { ro, rw, allowHosts, limits, files, ...command } = options;
    const jail = await this.jail({ ro, rw, allowHosts, limits, files, signal: options.signal });
    return jail.exec(argv, command).finally(() => jail.close());
  }

  /** Opens a jail, which sees the system's programs, a private /tmp, and only what is asked for here. */
  async jail(options: JailOptions = {}): Promise<Jail> {
    const opening = Jail.open(await this.#live(), options, this.#jails, this.#daemon !== undefined).finally(() => this.#opening.delete(opening));
    this.#opening.add(opening);
    return unlessAborted(opening, options?.signal);
  }

  /** Finds a jail that was opened before, by any client of this tenant. */
  async getJail(id: string): Promise<Jail> {
    return Jail.find(await this.#live(), id);
  }

  /** The jails that have all of this metadata, oldest first. */
  async jails(metadata: Record<string, string> = {}): Promise<wire.JailInfo[]> {
    return Jail.list(await this.#live(), metadata);
  }

  /** Closes its sessions and jails, and ends its own daemon. Calls under way reject with the code `closed`. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(): Promise<void> {
    const reason = new CellblockError("closed", "The client is closed.");
    this.#closed.abort(reason);
    const closing = () => Promise.all([...this.#sessions, ...this.#jails].map((each) => each.close()));
    const tidy = Promise.all([closing(), Promise.allSettled(this.#opening).then(closing)]);
    // A service that has stopped answering must not keep the program from ending.
    await unlessAborted(tidy, AbortSignal.timeout(5000)).catch(() => {});
    await this.#restarting?.catch(() => {});
    await this.#service.close(reason);
    await this.#daemon?.stop();
  }

  // A daemon that has died takes its sessions with it, and new work gets another.
  async #live(): Promise<Service> {
    if (this.#daemon?.failure && !this.#closed.signal.aborted) {
      await (this.#restarting ??= Daemon.start(this.#daemon.settings, this.#closed.signal)
        .then((daemon) => void (this.#service = serviceOf((this.#daemon = daemon), this.#service.retryMs)))
        .finally(() => (this.#restarting = undefined)));
    }
    return this.#service;
  }

  async #open(options: SessionOptions, hidden: boolean): Promise<Session> {
    const { tools, input, seed, now, signal, onApproval, durable = onApproval !== undefined } = options;
    const catalog = extend(this.#catalog, tools);
    if (!durable) refuseApprovals(catalog, hidden ? "Give onApproval, which makes it so for its length." : "Give onApproval or durable: true.");
    if (now instanceof Date && Number.isNaN(now.getTime())) throw new TypeError("now is an invalid Date.");
    const limits = { ...this.#limits, ...Object.fromEntries(Object.entries(options.limits ?? {}).filter(([, limit]) => limit !== undefined)) };
    checkLimits(limits);
    const body = encode({ profile: "standard", durable, flows: await toFlows(catalog), input, limits, seed, now, metadata: checkMetadata(options.metadata) }, "options");
    const service = await this.#live();
    return this.#create({ path: "/v1/runs", body, signal }, { service, catalog, callbacks: options, kept: options.durable === true, hidden });
  }

  async #create({ path, body, signal }: { path: string; body: string; signal?: AbortSignal }, setup: Opening): Promise<Session> {
    this.#closed.signal.throwIfAborted();
    const opening = setup.service
      .request<wire.Run>({ method: "POST", path, body, key: crypto.randomUUID(), giveUp: signal })
      .then((run) => {
        // One that is opened after its caller gave up is deleted, since nobody has its id.
        const wanted = !signal?.aborted && !this.#closed.signal.aborted;
        const session = this.#adopt({ ...setup, run, kept: wanted && setup.kept });
        if (!wanted) void session.close();
        return session;
      })
      .finally(() => this.#opening.delete(opening));
    this.#opening.add(opening);
    return unlessAborted(unlessAborted(opening, signal), this.#closed.signal);
  }

  #adopt(setup: Opening & { run: wire.Run }): Session {
    const onClose = (closing: Promise<void>) => void closing.then(() => this.#sessions.delete(session));
    const session: Session = new Session({ ...setup, onClose, open: (request, fork) => this.#create(request, fork) });
    this.#sessions.add(session);
    return session;
  }
}

function serviceOf(daemon: Daemon, retryMs?: number): Service {
  return new Service(parseAddress(`unix:${daemon.socket}`), { retryMs, failure: () => daemon.failure });
}

function checkClient({ tools, retryMs = 0 }: ClientOptions): Catalog {
  if (typeof retryMs !== "number" || !(retryMs >= 0)) throw new TypeError("retryMs must be a number of milliseconds, 0 or more.");
  return extend(new Map(), tools);
}
