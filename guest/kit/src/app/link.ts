// Links an artifact and its wrapper to what they import: the app's files if they are among them, and otherwise the kit.
import { native } from "../../../core/native";
import { LoadError } from "../fault";
import { isComponent, jsxRuntime } from "../jsx";
import type { Linker } from "../load";
import { canonical, resolveModule, type Module } from "../modules";
import { artifactFile, type Program } from "../program";
import { compileOwn, findDynamic, forgetOwn, isOwnModule, own, reassigns, requireOwn, resolveOwn } from "../userkit/own";
import { asExports, namespace, nextModule } from "../userkit/require";
import { serverTag } from "./next";
import type { Setup } from "./setup";

export const linked = {
  /** The line of the artifact's import that threw. */
  importLine: undefined as number | undefined,
  /** The place of the last tag in a neighbour whose type was no component. */
  badTag: undefined as string | undefined,
  /** Gives the artifact the present values of its imports, if any can change. */
  refresh: undefined as (() => void) | undefined,
};

/** The file and line of each element that a neighbour made, by the element's props. */
export const placeOfProps = new WeakMap<object, string>();

const ownFrame = new RegExp(`${artifactFile}(?:/(.*?))?:(\\d+):(\\d+)`);

/** Tells one line of the artifact's or a neighbour's code from all others: the innermost in a stack. */
export const siteOf = (stack = "") => ownFrame.exec(stack)?.slice(1, 3).join(":") ?? "";

/** The file and line of a stack's innermost frame that is not a library's, if that is in a neighbour. */
export function neighbourIn(stack = ""): string | undefined {
  const [, file, line, column] = ownFrame.exec(stack) ?? [];
  return file && `${file}:${native.host("ownLine", file, line, column)?.slice(1)}`;
}

/** Starts a message with its place, unless it has one. */
export const placed = (place: string | undefined, message: string) => (!place || /^[^:\n]+\.\w+:\d+\b/.test(message) ? message : `${place}: ${message}`);

function neighbourRuntime() {
  const { Fragment, jsxDEV } = jsxRuntime(new Map());
  return {
    Fragment,
    jsxDEV(type: unknown, props: object, key: string | undefined, fixed: boolean, source?: { fileName: string; lineNumber: number }) {
      const element = jsxDEV(serverTag(type) as never, props, key, fixed);
      const place = `${source?.fileName}:${source?.lineNumber}`;
      placeOfProps.set(element.props as object, place);
      if (typeof type !== "string" && typeof type !== "symbol" && !isComponent(type)) linked.badTag = place;
      return element;
    },
  };
}

let afresh = false;

/** A module of the kit's. Once the app's files run afresh, those in the kit must too, or there would be two of each context. */
function fromKit(specifier: string, line?: number): Module {
  const name = canonical(specifier);
  if (!afresh || !isOwnModule(name)) return resolveModule(specifier, line);
  try {
    return namespace(requireOwn("package.json", name));
  } catch (error) {
    throw new LoadError("kit", `The module "${specifier}" could not be loaded into the kit: ${String(error).replace(/^Error: /, "")}`, line);
  }
}

/** The artifact's exports, as a file that imports it sees them. */
const exported: Module = Object.defineProperty({}, "__esModule", { value: true });
let finishedImports = false;
let finished = false;

function expose(exports: object): void {
  for (const name of Object.keys(exports)) {
    const get = () => {
      try {
        const value = Reflect.get(exports, name);
        if (finished || value !== undefined) return value;
      } catch (error) {
        if (finished) throw error;
      }
      throw new LoadError("kit", `"${name}" is used before its file has run, in a cycle of imports. The app may enter that cycle elsewhere.`);
    };
    Object.defineProperty(exported, name, { get, enumerable: true, configurable: true });
  }
}

/** An artifact's imports are copies. A module whose exports change has them copied again after each call of it. */
function refreshing(module: Module): Module {
  const calls = new Map<unknown, unknown>();
  const apply = (target: () => unknown, self: unknown, args: unknown[]) => {
    const result = Reflect.apply(target, self, args);
    linked.refresh?.();
    return result;
  };
  return new Proxy({ ...module }, {
    get(_, name) {
      const value = Reflect.get(module, name);
      if (typeof value !== "function" || !/^[a-z]/.test(String(name))) return value;
      if (!calls.has(value)) calls.set(value, new Proxy(value, { apply }));
      return calls.get(value);
    },
  });
}

const changing = new Map<string, Module>();

function fromApp(path: string, specifier: string, line?: number): Module {
  try {
    const standIn = nextModule(specifier);
    if (standIn) return standIn;
    const module = changing.get(specifier) ?? namespace(requireOwn(path, specifier));
    if (!changing.has(specifier) && reassigns(resolveOwn(path, specifier))) changing.set(specifier, refreshing(module));
    return changing.get(specifier) ?? module;
  } catch (error) {
    if (line && error instanceof LoadError) throw new LoadError(error.blame, placed(neighbourIn(error.stack), error.message), line);
    linked.importLine ??= line;
    throw error;
  }
}

export function linkerFor({ path, files, env, wrapper }: Setup, program: Program): Linker {
  afresh = Boolean(files || env);
  if (afresh) forgetOwn(files === true);
  if (afresh || wrapper) own.builtins.set("react/jsx-dev-runtime", neighbourRuntime());
  if (!path) return { find: fromKit, tag: serverTag, linking: wrapper && expose };
  own.given.set(path, exported);
  return {
    find: (specifier, line) => fromApp(path, specifier, line),
    findScoped: fromKit,
    isExact: (specifier) => !nextModule(specifier),
    tag: serverTag,
    linking(exports, assign) {
      expose(exports);
      findDynamic(path, program.dynamic, (message, line) => new LoadError("artifact", message, line));
      linked.refresh = () => void (changing.size > 0 && finishedImports && assign());
    },
    imported() {
      finishedImports = true;
      for (const { from, line } of program.stars) {
        const module = fromApp(path, from, line);
        for (const name of Object.keys(module)) {
          if (name !== "default" && !(name in exported)) Object.defineProperty(exported, name, { get: () => module[name], enumerable: true });
        }
      }
    },
  };
}

/** Says that the artifact's top level has run. */
export function finishArtifact(): void {
  finished = true;
}

export const wrapperFile = ({ name, path }: NonNullable<Setup["wrapper"]>) => path ?? name;

const stem = (file: string) => file.replace(/^.*\/|\.[cm]?[jt]sx?$/g, "");

/** Runs the wrapper. One that is not linked to the app may still import the artifact, by its name. */
export function wrapperExports(wrapper: NonNullable<Setup["wrapper"]>, artifact: string): Module {
  if (wrapper.path) return namespace(requireOwn("", wrapper.path));
  const { body, imports } = compileOwn(wrapper.name);
  const module = { exports: {} };
  body(module, module.exports, (specifier) => {
    if (own.builtins.has(specifier)) return own.builtins.get(specifier);
    const found = specifier.startsWith(".") && stem(specifier) === stem(artifact) ? exported : fromKit(specifier);
    const lacking = imports[specifier]?.find((name) => !(name in found));
    if (lacking) throw new LoadError("artifact", `"${specifier}" has no export named "${lacking}".`);
    return asExports(found);
  });
  return namespace(module.exports);
}
