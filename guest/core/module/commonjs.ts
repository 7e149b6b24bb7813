// CommonJS and JSON modules. The worker compiles each and defines it here; it runs when it is first wanted.
import { expose, objectPrototype, realm, RealmError, RealmTypeError } from "../cell/realm";
import { native } from "../native";

type Exports = Record<string, unknown>;
interface Loaded {
  exports: unknown;
  loaded: boolean;
}

const RealmSyntaxError = realm.SyntaxError;
const scripts = new Map<string, (...args: unknown[]) => void>();
const cache = new Map<string, Loaded>();

const realmObject = <T extends object>(fields: T): T => Object.setPrototypeOf(fields, objectPrototype);

export function defineScript(path: string, withGlobal: (global: unknown) => () => void): void {
  scripts.set(path, withGlobal(realm));
}

export function defineData(path: string, value: unknown): void {
  cache.set(path, { exports: value, loaded: true });
}

function makeRequire(from: string) {
  const resolve = (specifier: unknown) => {
    if (typeof specifier !== "string") throw new RealmTypeError("require takes a string");
    // The first character says whether the rest is a path or a complaint.
    const answer = native.host("require", from, specifier) ?? "!";
    if (answer[0] === "=") return answer.slice(1);
    throw Object.assign(new RealmError(answer.slice(1)), { code: "MODULE_NOT_FOUND" });
  };
  return Object.assign(
    expose((specifier: unknown) => load(resolve(specifier))),
    { resolve: expose(resolve) },
  );
}

function load(path: string): unknown {
  const known = cache.get(path);
  if (known) return known.exports;
  const body = scripts.get(path);
  if (!body) throw new RealmError(`there is no CommonJS module ${path}`);
  const require = makeRequire(path);
  const module = realmObject({ id: path, filename: path, exports: realmObject({}), loaded: false, require });
  cache.set(path, module);
  native.host("enter", path);
  try {
    Reflect.apply(body, module.exports, [module.exports, require, module, path, path.replace(/\/?[^/]*$/, "") || "."]);
  } catch (thrown) {
    cache.delete(path);
    throw thrown;
  }
  native.host("leave", path);
  module.loaded = true;
  return module.exports;
}

/**
 * Gives an ES module's view of one of these: its default export, then those that are named.
 * The first `wanted` names were imported by name, so they must be there.
 */
export function link(path: string, compiledDefault: boolean, names: string[], wanted: number): unknown {
  const whole = load(path);
  const exports = Object(whole) as Exports;
  const values: unknown[] = [compiledDefault && exports.__esModule && "default" in exports ? exports.default : whole];
  for (let i = 0; i < names.length; i++) {
    const name = names[i];
    if (i < wanted && !(name in exports)) {
      throw new RealmSyntaxError(
        path === "cellblock:params"
          ? `the parameter "${name}" was not given: pass --param ${name}=VALUE, or use the default export for one that is optional`
          : `${path} has no export named "${name}"`,
      );
    }
    values.push(exports[name]);
  }
  return Object.setPrototypeOf(values, null);
}
