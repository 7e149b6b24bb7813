// Loads an app's own files. They are apart from its packages so that a check can run them afresh: as they now are on
// disk, and with its variables.
import { native } from "../../../core/native";
import { loaderOf, type Body } from "../../../core/packages/require";
import { page } from "../browser/page";
import { LoadError, suggest } from "../fault";
import type { Import } from "../program";
import { assetExports, isCode } from "./assets";
import { ask, nextModule, process, requirePackage } from "./require";

export interface OwnFile {
  body: Body;
  /** The names that it imports from each specifier. */
  imports: Record<string, string[]>;
  dynamic: Import[];
  words: string[];
  /** Whether an export of its may change. */
  reassigns: boolean;
  /** Whether it has `export *`, which in a cycle may have copied too few names. */
  stars: boolean;
}

const compiled = new Map<string, OwnFile>();
const resolved = new Map<string, string>();
const running = new Set<string>();

/** What the app's own files import by name, subpaths of packages included. */
export const named = new Set<string>();

export const own = {
  /** Modules that are no file's, by specifier. */
  builtins: new Map<string, unknown>(),
  /** The exports of files that someone else runs. */
  given: new Map<string, object>(),
  /** Whether the files can be asked for, so that what is wrong with one is known. */
  live: false,
  /** Whether a file was imported before it had finished running. */
  cyclic: false,
};

export const inPackage = (file: string) => file === "(empty)" || /(^|\/)node_modules\//.test(file);

let lastBody: Body;

Object.assign(native.entries, {
  ownBody(make: (process: unknown, global: unknown) => Body): void {
    lastBody = make(process, globalThis);
  },
});

export function compileOwn(file: string): OwnFile {
  const found = compiled.get(file) ?? { ...(JSON.parse(ask("ownDefine", file)) as OwnFile), body: lastBody };
  compiled.set(file, found);
  return found;
}

export const reassigns = (file: string) => compiled.get(file)?.reassigns === true;

export function resolveOwn(importer: string, specifier: string): string {
  const key = `${importer}\0${specifier}`;
  let file = resolved.get(key);
  try {
    file ??= ask("ownResolve", importer, specifier);
  } catch (error) {
    // A kit's component is of use without its pictures and styles.
    if (own.live || !/\.(?![cm]?[jt]sx?$|json$)\w+(\?url)?$/.test(specifier) || !(error instanceof LoadError) || error.blame === "kit") throw error;
    file = specifier;
  }
  resolved.set(key, file);
  return file;
}

/** A bundler refuses an import() of a file that does not exist, even if it is never called. */
export function findDynamic(importer: string, dynamic: Import[], refuse: (message: string, line: number) => LoadError): void {
  for (const { from, line } of dynamic) {
    try {
      resolveOwn(importer, from);
    } catch (error) {
      if (error instanceof LoadError && error.blame === "artifact") throw refuse(error.message, line);
    }
  }
}

function checkNames(specifier: string, exports: unknown, names: string[] = []): void {
  const members = Object(exports);
  // Only a compiled ES module says for sure what it exports, and Next's stand-ins have less than Next.
  const lacking = members.__esModule && names.find((name) => !(name in members));
  if (!lacking) return;
  if (nextModule(specifier)) throw new LoadError("kit", `The render kit's "${specifier}" lacks "${lacking}".`);
  const what = lacking === "default" ? "default export. Import its parts by name." : `export named "${lacking}".${suggest(lacking, Object.keys(members))}`;
  throw new LoadError("artifact", `"${specifier}" has no ${what}`);
}

function run(file: string, ...[module, exports, require]: Parameters<Body>): void {
  const { body, imports, dynamic } = compileOwn(file);
  if (own.live) findDynamic(file, dynamic, (message, line) => new LoadError("artifact", `${file}:${line}: ${message}`));
  const checked = (specifier: string) => {
    try {
      const value = require(specifier);
      const target = resolved.get(`${file}\0${specifier}`) ?? "";
      if (running.has(target) || own.given.has(target)) own.cyclic = true;
      else if (own.live && !(own.cyclic && compiled.get(target)?.stars)) checkNames(specifier, value, imports[specifier]?.filter((name) => name !== "default" || !inPackage(target)));
      return value;
    } catch (error) {
      // What import() throws may be caught, which must not hide a lack of ours.
      if (!running.has(file) && error instanceof LoadError && error.blame === "kit") page.lacks(`The module "${specifier}"`);
      throw error;
    }
  };
  running.add(file);
  try {
    body.call(exports, module, exports, checked);
  } finally {
    running.delete(file);
  }
}

const newLoader = () =>
  loaderOf({
    resolve: (importer, specifier) => (importer ? resolveOwn(importer, specifier) : specifier),
    builtin: (specifier) => own.builtins.get(specifier) ?? nextModule(specifier),
    compile: (file) => (module, exports, require) => {
      if (own.given.has(file)) module.exports = own.given.get(file);
      else if (!isCode(file) && file !== "(empty)") module.exports = assetExports(file);
      else if (inPackage(file)) module.exports = requirePackage(file);
      else run(file, module, exports, require);
    },
    required(importer, specifier) {
      if (!/^[./]/.test(specifier) && importer) named.add(specifier);
    },
  });

let loader = newLoader();

/** With no importer, specifier is a file's path. */
export const requireOwn = (importer: string, specifier: string) => loader.requireFrom(importer, specifier);

/** Whether the kit took a module from one of the app's own files. */
export const isOwnModule = (specifier: string) => !inPackage(resolved.get(`package.json\0${specifier}`) ?? "(empty)");

/** Has each file run again when it is next imported. With live, it is read again too. */
export function forgetOwn(live: boolean): void {
  loader = newLoader();
  Object.assign(own, { live, cyclic: false });
  if (!live) return;
  compiled.clear();
  // The kit's names for modules stay, since an artifact outside the app may import those alone.
  for (const key of resolved.keys()) if (!key.startsWith("package.json\0")) resolved.delete(key);
}
