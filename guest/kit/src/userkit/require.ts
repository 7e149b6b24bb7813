// A CommonJS loader for a user's app. The host finds and compiles files, but only while the image is built.
import { native } from "../../../core/native";
import { LoadError } from "../fault";

interface Module {
  exports: unknown;
}

const modules = new Map<string, Module>();
const failures = new Map<string, unknown>();
/** The file for each importer and specifier. A require() inside a function may come again after the build. */
const resolved = new Map<string, string>();

/** What packages expect a bundler to define. */
const process = { env: { NODE_ENV: "development" }, browser: true, emitWarning() {} };

/** What the app's own files import by name, subpaths of packages included. */
export const named = new Set<string>();

function ask(op: string, ...args: string[]): string {
  const answer = native.host(op, ...args);
  if (answer === undefined) throw new LoadError("kit", `The module "${args.at(-1)}" is loaded on demand, so it is not in the kit.`);
  if (answer[0] === "-") throw new Error(answer.slice(1));
  return answer.slice(1);
}

export function requireFrom(importer: string, specifier: string): unknown {
  const key = `${importer}\0${specifier}`;
  const file = resolved.get(key) ?? ask("kitResolve", importer, specifier);
  resolved.set(key, file);
  const { exports } = modules.get(file) ?? run(file);
  if (!importer.includes("node_modules/") && !specifier.startsWith(".")) named.add(specifier);
  return exports;
}

function run(file: string): Module {
  if (failures.has(file)) throw failures.get(file);
  const module = { exports: {} };
  modules.set(file, module);
  try {
    // The outer function lets the file declare a process or global of its own.
    const wrap = (0, eval)(`(process,global)=>function(module,exports,require){${ask("kitSource", file)}\n}`);
    wrap(process, globalThis).call(module.exports, module, module.exports, (specifier: string) => requireFrom(file, specifier));
  } catch (error) {
    modules.delete(file);
    failures.set(file, error);
    throw error;
  }
  return module;
}
