// Links a compiled artifact to the kit, runs its top level and picks its component. It needs nothing of our browser.
import { createElement, isValidElement, type ComponentType } from "react";
import "./app/env";
import { noteGuards } from "./browser/guards";
import { page } from "./browser/page";
import { LoadError, suggest } from "./fault";
import { builtInTag, givenNames, isBuiltInTag, isComponent, jsxRuntime } from "./jsx";
import { canonical, isDroppedIcon, lazyModules, mayLackExports, modules, resolveModule, uiPrefix, type Module } from "./modules";
import type { Import, Program } from "./program";
import { scope } from "./scope";
import { unusable } from "./unusable";

export type Warn = (message: string, line?: number) => void;

export type Loaded = Awaited<ReturnType<Program["body"]>>;

/** Where an artifact's imports come from. */
export interface Linker {
  find(specifier: string, line?: number): Module;
  /** Finds the module behind a name in scope. Default: find. */
  findScoped?(specifier: string): Module;
  /** Whether a module is the app's own, so that what it lacks is truly lacking. */
  isExact?(specifier: string): boolean;
  /** Gives what to mount for a tag. */
  tag?(type: unknown): unknown;
  /** Is given the artifact's exports before any import runs, and a way to assign its imports anew. */
  linking?(exports: object, assign: () => void): void;
  /** Is told once the imports have run. */
  imported?(): void;
}

const compilerImport = (entry: Import) => entry.from === "react/jsx-dev-runtime";
const family = (name: string) => (name.startsWith(uiPrefix) ? uiPrefix : name);
const droppedIcon = (name: string) => `The brand icon ${name} is no longer in lucide-react; it needs a release before 1.0.`;

/** Parts that only the newest shadcn/ui components have. */
const otherParts = /^(AlertAction|AlertDialogMedia|Avatar(Badge|Group|GroupCount)|Popover(Header|Title|Description)|Progress(Track|Indicator|Label|Value)|(tabsList|buttonGroup)Variants)$/;

function importedValues(entry: Import, module: Module, warn: Warn, exact: boolean): unknown[] {
  const from = canonical(entry.from);
  // To import no name is to want the package's effects. An app's own kit has no lazy modules, and runs it.
  if (entry.names.length === 0 && unusable.has(from) && lazyModules.has(from)) throw new LoadError("kit", `The package "${entry.from}" is not in the render kit.`, entry.line);
  return entry.names.map((name) => {
    if (name === "*") return module;
    if (from === "lucide-react" && isDroppedIcon(name)) warn(droppedIcon(name), entry.line);
    if (name in module) return module[name];
    // An app adds its own helpers beside cn.
    if (!exact && (from === "@/lib/utils" || mayLackExports(from) || (from.startsWith(uiPrefix) && otherParts.test(name)))) {
      throw new LoadError("kit", `The render kit's "${entry.from}" lacks "${name}", which an app's may have.`, entry.line);
    }
    const what = name === "default" ? "default export" : `${from === "lucide-react" ? "icon" : "export"} named "${name}"`;
    const home = scope().get(name)?.from;
    const hint = name === "default" ? " Import its parts by name." : home && home !== "lucide-react" ? ` It is in "${home}".` : suggest(name, Object.keys(module));
    throw new LoadError("artifact", `"${entry.from}" has no ${what}.${hint}`, entry.line);
  });
}

/**
 * Puts the names that an artifact mentions in scope, as globals, so that its own declarations win. An artifact that
 * imports from a module gets no more of that module for free: there, a name not imported is a forgotten import.
 * It returns the icons that can't be globals because a built-in has their name.
 */
function bindScope(program: Program, warn: Warn, find: Linker["find"]): Map<unknown, unknown> {
  const imported = new Set(program.imports.filter((entry) => !compilerImport(entry)).map((entry) => family(canonical(entry.from))));
  const meant = new Map<unknown, unknown>();
  for (const name of program.words) {
    const found = scope().get(name);
    if (!found) {
      if (Object.hasOwn(globalThis, name) && isBuiltInTag(name)) meant.set(Reflect.get(globalThis, name), builtInTag(name));
      continue;
    }
    const forgotten = found.from && imported.has(family(found.from));
    if (!forgotten) givenNames.add(name);
    if (Object.hasOwn(globalThis, name)) {
      meant.set(Reflect.get(globalThis, name), forgotten ? builtInTag(name) : found.value);
      continue;
    }
    if (forgotten) continue;
    const settle = (value: unknown) => void Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
    Object.defineProperty(globalThis, name, {
      configurable: true,
      set: settle,
      get() {
        if (isDroppedIcon(name)) warn(droppedIcon(name));
        if (found.from && imported.size > 0) warn(`${name} is not imported from "${found.from}"; this works only in a host that puts it in scope.`);
        // Since the scope was made, the app's own files may have run again, and React's contexts come under watch.
        const value = found.from && /^(@\/|react$)/.test(found.from) ? find(found.from)[name] : found.value;
        settle(value);
        return value;
      },
    });
  }
  return meant;
}

/** In scope, Tooltip is the UI component. With no children it can only be the one that goes inside a chart. */
function isChartTooltip(type: unknown, props: object): boolean {
  return type === scope().get("Tooltip")?.value && !("children" in props);
}

/** An artifact's main component, if it has one. */
export function pick({ exports, declared }: Loaded): ComponentType | undefined {
  if ("default" in exports) {
    const value = exports.default;
    if (isComponent(value)) return value as ComponentType;
    if (isValidElement(value)) throw new LoadError("artifact", "The default export is an element. Export the component itself: App, not <App />.");
    throw new LoadError("artifact", `The default export is not a component: it is ${value == null ? value : "of type " + typeof value}.`);
  }
  const named = Object.keys(exports).filter((name) => /^[A-Z]/.test(name) && isComponent(exports[name]));
  const candidates = [...["App", "Component", "Main"].map((name) => exports[name] ?? declared[name]), named.length === 1 && exports[named[0]]];
  return candidates.find(isComponent) as ComponentType | undefined;
}

/** The error for an artifact that neither has a component nor mounts one itself. */
export const noComponent = () =>
  new LoadError("artifact", "No component was found. Export one as the default, or name it App, Component or Main.");

/** Runs an artifact's top level. A LoadError says why it could not be linked. */
export async function runProgram(program: Program, warn: Warn, linker: Linker): Promise<Loaded> {
  const runtime = jsxRuntime(bindScope(program, warn, linker.findScoped ?? linker.find));
  if (program.words.includes("Tooltip") && Object.hasOwn(globalThis, "Tooltip") && !program.imports.some((entry) => entry.names.includes("Tooltip"))) {
    const { jsxDEV } = runtime;
    runtime.jsxDEV = (type, props, ...rest) => jsxDEV(isChartTooltip(type, props) ? (modules.get("recharts")?.Tooltip as never) : type, props, ...rest);
  }
  const { tag } = linker;
  if (tag) {
    const { jsxDEV } = runtime;
    runtime.jsxDEV = (type, props, key, fixed, source) => jsxDEV(tag(type) as never, props, key, fixed, source);
  }
  noteGuards(String(program.body));
  const importAll = () => {
    const values: unknown[] = [];
    // A mistake in one import is certain, whatever we lack for another.
    let lacking: LoadError | undefined;
    for (const entry of program.imports) {
      try {
        const module = compilerImport(entry) ? { ...runtime, createElement } : linker.find(entry.from, entry.line);
        values.push(...importedValues(entry, module, warn, linker.isExact?.(entry.from) ?? false));
      } catch (error) {
        if (!(error instanceof LoadError) || error.blame === "artifact") throw error;
        lacking ??= error;
      }
    }
    if (lacking) throw lacking;
    return values;
  };
  const require = (specifier: string) => {
    try {
      return { __esModule: true, ...linker.find(specifier) };
    } catch (error) {
      // The artifact may catch what a dynamic import throws.
      if (error instanceof LoadError && error.blame === "kit") page.lacks(`The module "${specifier}"`);
      throw error;
    }
  };
  const link: Program["link"] = (exports, assign) => {
    linker.linking?.(exports, () => assign(...importAll()));
    assign(...importAll());
    linker.imported?.();
  };
  return program.body.call({ link }, require);
}

/** Runs an artifact's top level over the kit's modules, and gives its component if it has one. */
export async function loadArtifact(program: Program, warn: Warn): Promise<ComponentType | undefined> {
  return pick(await runProgram(program, warn, { find: resolveModule }));
}
