// Builds a user's kit on the built-in one's image: kitBegin, kitLoad for each of the app's modules, then kitModules and kitInstall.
import { native } from "../../../core/native";
import { clock } from "../browser/clock";
import { seedRandom } from "../browser/repeatable";
import { LoadError } from "../fault";
import { watchReact } from "../fiber";
import { addModules, lazyModules, modules, versions, type Module } from "../modules";
import { resetScope, scope } from "../scope";
import { forgetRoot, smokeRoot } from "../smoke/index";
import { named, requireOwn } from "./own";
import { namespace, traits } from "./require";
import { holdRoots, releaseRoots } from "./roots";

const loaded: Record<string, Module> = Object.create(null);
const broken: Record<string, string> = Object.create(null);

function load(specifier: string): string {
  try {
    const exports = requireOwn("package.json", specifier);
    if (!loaded[specifier] && /^react-dom(\/client)?$/.test(specifier)) holdRoots(Object(exports));
    loaded[specifier] ??= { ...namespace(exports) };
    return "";
  } catch (error) {
    return (broken[specifier] = String(error).replace(/^Error: /, "").slice(0, 500));
  }
}

/** Stands for a module that did not load. That may be our lack, so it is never the artifact's fault. */
function unavailable(specifier: string): Module {
  const refuse = () => {
    throw new LoadError("kit", `The module "${specifier}" could not be loaded into the kit: ${broken[specifier]}`);
  };
  return new Proxy({}, { get: refuse, has: refuse });
}

/** Empties a table of modules, but for the stand-ins that a Next app gets. */
function clear(table: Map<string, unknown>): void {
  for (const name of table.keys()) if (!traits.next || !/^next(\/|$)/.test(name)) table.delete(name);
}

Object.assign(native.entries, {
  kitBegin: (found: typeof traits) => void Object.assign(traits, found),

  /** Answers why the module did not load, or nothing. */
  kitLoad(specifier: string): string {
    if (specifier !== "react-dom") return load(specifier);
    // Given createEvent, React 18 replays each error as an uncaught one, even those that a boundary handles.
    Object.defineProperty(document, "createEvent", { value: undefined, configurable: true });
    const why = load(specifier);
    Reflect.deleteProperty(document, "createEvent");
    return why;
  },

  kitInstall(packages: Record<string, string>): void {
    // The checker reads these packages through their CommonJS exports, so from here on it runs the app's React.
    for (const name of ["react", "react/jsx-runtime", "react-dom/client"]) {
      Object.assign(modules.get(name)?.default as object, loaded[name].default);
    }
    clear(modules);
    clear(lazyModules);
    for (const name of Object.keys(versions)) delete versions[name];
    // Providers finds the tooltip under its own package's name.
    const tooltip = loaded["radix-ui"]?.Tooltip as object | undefined;
    addModules({ ...(tooltip && { "@radix-ui/react-tooltip": tooltip }), ...Object.fromEntries(Object.entries(loaded).filter(([name]) => !modules.has(name))) }, packages);
    for (const specifier of Object.keys(broken)) modules.set(specifier, unavailable(specifier));
    watchReact(loaded.react);
    resetScope();
    scope();
    releaseRoots();
    forgetRoot();
    smokeRoot();
    clock.restart();
    seedRandom(1);
  },

  /** Adds what the app's own files imported, which has run already, and reports on every module. */
  kitModules(): string {
    for (const specifier of named) load(specifier);
    return JSON.stringify({ Modules: Object.keys(loaded).sort(), Broken: broken });
  },
});
