// A page's modules: its import maps, and the linking of what internal/worker/compile/page makes of a module script.
import { page } from "../browser/page";
import { LoadError, suggest } from "../fault";
import type { Module } from "../modules";
import type { Import } from "../program";
import { loadModule, type Served } from "./libraries";

const mapped = new Map<string, string>();

/** Reads an import map. An entry of an earlier map stands. */
export function addImportMap(text: string, line?: number): void {
  let map: { imports?: object; scopes?: Record<string, object> };
  try {
    map = Object(JSON.parse(text));
  } catch (error) {
    throw new LoadError("artifact", `The import map is not valid JSON: ${(error as Error).message}`, line);
  }
  for (const [specifier, url] of Object.entries(map.imports ?? {})) if (!mapped.has(specifier) && typeof url === "string") mapped.set(specifier, url);
}

function serve(specifier: string, line?: number): Served {
  const [prefix] = [...mapped.keys()].filter((key) => key.endsWith("/") && specifier.startsWith(key)).sort((a, b) => b.length - a.length);
  const url = mapped.get(specifier) ?? (prefix ? mapped.get(prefix) + specifier.slice(prefix.length) : specifier);
  if (url === specifier && !/^(\.{0,2}\/|[a-z][\w+.-]*:)/i.test(url)) {
    throw new LoadError("artifact", `TypeError: Failed to resolve module specifier "${specifier}". Name it in an import map, or import it by its address.`, line);
  }
  return loadModule(url, mapped.has("three"), line);
}

interface PageModule {
  imports: Import[];
  body(...values: unknown[]): Promise<void>;
}

function link({ from, line, names }: Import): unknown[] {
  const { exports, exact } = serve(from, line);
  return names.map((name) => {
    if (name === "*") return exports;
    if (name in exports && !(exact && name === "default" && "REVISION" in exports)) return exports[name];
    if (!exact) throw new LoadError("kit", `The render kit's "${from}" has no export named "${name}", which the page's version may have.`, line);
    throw new LoadError("artifact", `SyntaxError: "${from}" has no export named "${name}".${suggest(name, Object.keys(exports))}`, line);
  });
}

async function dynamicImport(specifier: string): Promise<Module> {
  try {
    return serve(`${specifier}`).exports;
  } catch (error) {
    // The page may catch it.
    if (error instanceof LoadError && error.blame === "kit") page.lacks(`The module "${specifier}"`);
    throw error;
  }
}

/** Defines the names that compiled scripts use. */
export function allowImports(): void {
  Object.defineProperties(globalThis, {
    __module: { value: (module: PageModule) => void module.body.apply(undefined, module.imports.flatMap(link)).catch((error) => page.uncaught(error)) },
    // It stands for the keyword, and is as long, so that no column moves.
    $mport: { value: Object.assign(dynamicImport, { meta: { url: location.href } }) },
  });
}
