// The client's own daemon. It ends when its stdin does, so however this program ends.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { unlessAborted } from "./abort.js";
import { type DaemonOptions, writeConfig } from "./config.js";
import { CellblockError } from "./errors.js";

const keptLogChars = 4096;
const stopMs = 5000;
// A socket's path may have 107 bytes, of which "/cellblock-XXXXXX/api.sock" takes 26.
const maxTempBytes = 81;

interface Settings {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The text of a config file to write. */
  config?: string;
}

/** Fixes a daemon's settings now, since a second one may start in another working directory. */
export function settle(options: DaemonOptions): Settings {
  const { config, pool, store } = options;
  const args = ["--profile", "standard"];
  if (typeof config === "string") args.push("--config", resolve(config));
  if (pool !== undefined) args.push("--pool", String(pool));
  const assets = [process.env.CELLBLOCK_ASSETS, findKit()].filter(Boolean).join(":");
  const env = { ...process.env, CELLBLOCK_ASSETS: assets, ...(store && storeVariables(store)) };
  return { program: findProgram(options), args, env, config: writeConfig(options) };
}

// A URL may hold a password, so it is no argument. The daemon refuses a scheme that it does not know.
function storeVariables(store: string): NodeJS.ProcessEnv {
  return store.includes("://") ? { CELLBLOCK_STORE: store } : { CELLBLOCK_STATE: resolve(store), CELLBLOCK_STORE: "" };
}

export class Daemon {
  readonly settings: Settings;
  readonly socket: string;
  /** Set once it has ended. */
  failure?: CellblockError;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<void>;

  static async start(settings: Settings, signal?: AbortSignal): Promise<Daemon> {
    signal?.throwIfAborted();
    const { config } = settings;
    const temp = resolve(tmpdir());
    const folder = mkdtempSync(join(Buffer.byteLength(temp) > maxTempBytes ? "/tmp" : temp, "cellblock-"));
    const written = join(folder, "config.json");
    let daemon: Daemon | undefined;
    try {
      if (config) writeFileSync(written, config, { mode: 0o600 });
      daemon = new Daemon(settings, folder, config ? ["--config", written] : []);
      await unlessAborted(daemon.#ready(), signal);
    } catch (error) {
      await daemon?.stop();
      rmSync(folder, { recursive: true, force: true });
      throw error;
    }
    rmSync(written, { force: true }); // it may hold secrets
    daemon.#hold("unref");
    return daemon;
  }

  private constructor(settings: Settings, folder: string, more: string[]) {
    this.settings = settings;
    this.socket = join(folder, "api.sock");
    const { program, env } = settings;
    const args = ["serve", "--attached", "--listen", `unix:${this.socket}`, ...settings.args, ...more];
    // In a session of its own, a Ctrl-C that this program handles does not reach it.
    const child = (this.#child = spawn(program, args, { detached: true, env }));
    let log = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (log = (log + text).slice(-keptLogChars)));
    child.stdin.on("error", () => {}); // its end is reported below
    this.#ended = new Promise((done) => {
      const end = (message: string, cause?: Error) => {
        this.failure ??= new CellblockError("daemon_failed", message, { cause });
        rmSync(folder, { recursive: true, force: true }); // one that was killed could not
        done();
      };
      child.on("error", (error) => end(`${program} can't be started: ${error.message}`, error));
      child.on("close", (code, signal) => end(`The daemon ended with ${signal ?? `exit code ${code}`}. ${log.trim()}`.trim()));
    });
  }

  async stop(): Promise<void> {
    this.#hold("ref");
    this.#child.stdin.destroy();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), stopMs);
    await this.#ended;
    clearTimeout(timer);
  }

  #ready(): Promise<void> {
    return new Promise((ready, fail) => {
      this.#child.stdout.on("data", (chunk: Buffer) => chunk.includes("\n") && ready());
      void this.#ended.then(() => fail(this.failure));
    });
  }

  // Whether the daemon keeps this program alive.
  #hold(how: "ref" | "unref"): void {
    const child = this.#child;
    child[how]();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) if (!pipe.destroyed) (pipe as Socket)[how]();
  }
}

function findProgram({ supervisor }: DaemonOptions): string {
  const service = "`supervisor serve` on a Linux host or in a container, and give its URL: Cellblock.connect({ url, token }).";
  if (process.platform !== "linux") throw new CellblockError("daemon_failed", `The daemon needs Linux. On macOS and Windows, run ${service}`);
  const given = supervisor || process.env.CELLBLOCK_SUPERVISOR;
  if (given) return given.includes("/") ? resolve(given) : given;
  const packaged = join(fileURLToPath(import.meta.url), "../../bin/supervisor");
  if (existsSync(packaged)) return packaged;
  throw new CellblockError("daemon_failed", `This package carries no daemon. Install the one for this machine, or set CELLBLOCK_SUPERVISOR, or run ${service}`);
}

function findKit(): string | undefined {
  const folders = createRequire(import.meta.url).resolve.paths("cellblock-kit") ?? [];
  return folders.map((folder) => join(folder, "cellblock-kit", "assets")).find((assets) => existsSync(assets));
}
