// Finds and runs the checks of a policy.
import { expose, isObject, RealmPromise } from "../cell/realm";
import { answer, deepFreeze, exportsOf, type Exports } from "./values";

const { resolve } = RealmPromise;
const { then } = RealmPromise.prototype;

let input: unknown;
let checks: Exports[] = [];
let outcome: { value?: unknown; thrown?: unknown } = {};

export function setInput(value: unknown): void {
  input = deepFreeze(value);
}

const isCheck = (value: unknown): value is Exports => isObject(value) && "check" in value;

/** Lists the exports that are checks or arrays of them, each check once. Other exports are a policy's helpers. */
export function listChecks(namespace: Exports, commonJS: boolean): string {
  const exports = exportsOf(namespace, commonJS);
  const found = new Map<Exports, { name: string; id: string; problem?: string }>();
  const take = (check: unknown, name: string, label: string) => {
    const fields = Object(check) as Exports;
    if (found.has(fields)) return;
    const { id } = fields;
    const named = typeof id === "string" && id !== "" && id.length <= 200;
    const problem = !named ? "has no id, a string of 1 to 200 characters" : typeof fields.check !== "function" ? "has no check function" : "";
    found.set(fields, { name, id: named ? id : label, problem: problem && `the export ${label} ${problem}` });
  };
  const search = (value: unknown, name: string, label: string) => {
    if (isCheck(value)) return take(value, name, label);
    if (Array.isArray(value) && Array.prototype.some.call(value, isCheck)) {
      for (let i = 0; i < value.length; i++) take(value[i], name, `${label}[${i}]`);
    } else if (label === "default" && isObject(value)) {
      for (const key of Object.keys(value)) search((value as Exports)[key], name, `default.${key}`);
    }
  };
  // A module that is itself {id, check}.
  if (typeof exports.check === "function" && "id" in exports) take(exports, "check", "check");
  // The default comes first, so that its order holds for checks that are also exported by name.
  for (const name of new Set(["default", ...Object.keys(exports)])) search(exports[name], name, name);
  checks = [...found.keys()];
  return JSON.stringify([...found.values()]);
}

export function startCheck(index: number): void {
  const own: typeof outcome = (outcome = {});
  const returned = Reflect.apply(checks[index].check as () => unknown, checks[index], [input]);
  then.call(
    resolve.call(RealmPromise, returned),
    expose((value: unknown) => void (own.value = value)),
    expose((thrown: unknown) => void (own.thrown = thrown)),
  );
}

/** Gives what the check returned, throws what it threw, or gives undefined if it has done neither. */
export function checkResult(): string | undefined {
  if ("thrown" in outcome) throw outcome.thrown;
  return "value" in outcome ? answer(outcome.value, "") : undefined;
}
