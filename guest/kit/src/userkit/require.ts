// Loads the packages of a user's app.
import { native } from "../../../core/native";
import { loaderOf } from "../../../core/packages/require";
import { variables } from "../app/env";
import { LoadError } from "../fault";
import { resolveModule, type Module } from "../modules";

/** What packages expect a bundler to define. */
export const process = { env: variables, browser: true, emitWarning() {}, cwd: () => "/" };

/** What the app's package.json says of its framework. */
export const traits = { next: false, svgr: false };

/** Asks the worker. See Own.Serve in internal/worker/link. */
export function ask(op: string, ...args: string[]): string {
  const answer = native.host(op, ...args);
  if (answer === undefined) throw new LoadError("kit", `The module "${args.at(-1)}" is loaded on demand, so it is not in the kit.`);
  if (answer[0] === "-") throw new LoadError("kit", answer.slice(1));
  if (answer[0] === "+") return answer.slice(1);
  const fault = JSON.parse(answer.slice(1)) as { Message: string; Line: number };
  throw new LoadError("artifact", fault.Line ? `${args[0]}:${fault.Line}: ${fault.Message}` : fault.Message);
}

/** What an import sees of a CommonJS module. */
export function namespace(exports: unknown): Module {
  const members = (typeof exports === "string" ? {} : Object(exports)) as Module;
  return members.__esModule ? members : { default: exports, ...members };
}

/** What a require() sees of a module of the kit's. */
export const asExports = (module: Module): Module =>
  new Proxy(module, { get: (_, name) => name === "__esModule" || Reflect.get(module, name) });

/** Next's modules need its compiler, its router and its server, so an app gets the kit's stand-ins. It throws if there is none. */
export function nextModule(specifier: string): Module | undefined {
  if (!traits.next) return undefined;
  if (specifier === "server-only" || specifier === "client-only") return {};
  return /^next(\/|$)/.test(specifier) ? asExports(resolveModule(specifier)) : undefined;
}

const packages = loaderOf({
  resolve: (importer, specifier) => (importer ? ask("kitResolve", importer, specifier) : specifier),
  // The outer function lets the file declare a process or global of its own.
  compile: (file) => (0, eval)(`(process,global)=>function(module,exports,require){${ask("kitSource", file)}\n}`)(process, globalThis),
  builtin(specifier) {
    try {
      return nextModule(specifier);
    } catch {
      return undefined; // a package may do with the real one
    }
  },
});

/** Gives the exports of a package's file. A package that does not load is never the app's fault. */
export function requirePackage(file: string): unknown {
  try {
    return packages.requireFrom("", file);
  } catch (error) {
    throw new LoadError("kit", `${file} could not be loaded here: ${String(error).replace(/^Error: /, "")}`);
  }
}
