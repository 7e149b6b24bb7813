// The options of the client's own daemon, as a config file.
import { resolve } from "node:path";

interface Marks {
  concurrent?: boolean;
  idempotent?: boolean;
  approval?: boolean;
  pausesClock?: boolean;
}

/** An entry of the config file's `mcpServers`: a program, or a `url`. */
export interface McpServer extends Marks {
  command?: string | string[];
  args?: string[];
  env?: Record<string, string | number | boolean | undefined>;
  cwd?: string;
  /** Confines the program to these paths and hosts. Relative paths start from the working directory. */
  jail?: {
    ro?: string[];
    rw?: string[];
    allowHosts?: string[];
    limits?: Partial<Record<"timeMs" | "cpuMs" | "memoryBytes" | "procs" | "outputBytes" | "tmpBytes", number>>;
  };
  url?: string;
  headers?: Record<string, string>;
  type?: "stdio" | "http" | "streamable-http" | "sse";
  allow?: string[];
  deny?: string[];
  trustHints?: boolean;
  tools?: Record<string, Marks>;
  disabled?: boolean;
}

export interface DaemonOptions {
  /** Their tools are `tools.SERVER.TOOL` in every cell. */
  mcpServers?: Record<string, McpServer>;
  /** Gives cells `fetch`, for the URLs under these. */
  fetch?: string[] | (Marks & { allow: string[]; methods?: string[]; maxBodyBytes?: number });
  /** A folder whose package.json lists what cells may import. */
  packages?: string;
  /** The folder of durable runs, or a postgres:// URL. Default: the one that the command line uses. */
  store?: string;
  /** How many workers wait for cells. */
  pool?: number;
  /** A config file's path, or its content. */
  config?: string | Record<string, unknown>;
  /** The program's path. Default: $CELLBLOCK_SUPERVISOR, or else the package's own. */
  supervisor?: string;
}

/** @internal */
export const daemonOptions = ["mcpServers", "fetch", "packages", "store", "pool", "config", "supervisor"] as const;

type Section = Record<string, unknown>;

/** @internal The text of a config file, if the options need one written. */
export function writeConfig({ config, mcpServers, fetch, packages }: DaemonOptions): string | undefined {
  const given = Object.entries({ mcpServers, fetch: Array.isArray(fetch) ? { allow: fetch } : fetch, packages }).filter(([, value]) => value !== undefined);
  if (typeof config === "string") {
    if (given.length > 0) throw new TypeError(`With a config file, put ${given[0][0]} in that file. Or give config as an object.`);
    return undefined;
  }
  if (!config && given.length === 0) return undefined;
  for (const [name] of given) if (config?.[name] !== undefined) throw new TypeError(`${name} is given both by itself and in config.`);
  const all: Section = { ...config, ...Object.fromEntries(given) };
  // The daemon reads a path from the file's folder, and whoever wrote these meant the working directory.
  return JSON.stringify({
    ...all,
    packages: absolute(all.packages),
    kit: absolute(all.kit),
    checkpoint: isSection(all.checkpoint) ? inDirectory(all.checkpoint) : all.checkpoint,
    flows: eachOf(all.flows, inDirectory),
    mcpServers: eachOf(all.mcpServers, inDirectory),
    openapi: eachOf(all.openapi, (api) => ({ ...api, spec: absolute(api.spec) })),
  });
}

function isSection(value: unknown): value is Section {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function absolute(path: unknown): unknown {
  return typeof path === "string" && !/^(\$\{|https?:)/.test(path) ? resolve(process.cwd().replaceAll("${", () => "$${"), path) : path;
}

function inDirectory(program: Section): Section {
  if (program.command === undefined) return program;
  const { jail } = program;
  return { ...program, cwd: absolute(program.cwd ?? "."), jail: isSection(jail) ? { ...jail, ro: granted(jail.ro), rw: granted(jail.rw) } : jail };
}

// An empty path is left for the daemon to refuse, or it would grant the working directory.
function granted(paths: unknown): unknown {
  return Array.isArray(paths) ? paths.map((path: unknown) => (path === "" ? path : absolute(path))) : paths;
}

// What has the wrong type goes on as it is, for the daemon to name.
function eachOf(section: unknown, change: (entry: Section) => Section): unknown {
  if (!isSection(section)) return section;
  return Object.fromEntries(Object.entries(section).map(([name, entry]) => [name, isSection(entry) ? change(entry) : entry]));
}
