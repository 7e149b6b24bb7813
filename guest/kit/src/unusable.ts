// Large packages that artifacts import for a button that exports or uploads. Importing one is fine; using it is our lack.
import { lack } from "./browser/page";

const names = "@tensorflow/tfjs docx mammoth pdf-lib plotly plotly.js plotly.js-dist plotly.js-dist-min tensorflow tesseract.js";

const user = (name: string) => () => lack(`The package "${name}"`);

/** A value whose members can be taken, and not used. */
export function unusableValue(name: string): object {
  const used = user(name);
  const member = new Proxy(function () {}, { apply: used, construct: used, get: used, set: used, has: used });
  return new Proxy(function () {}, { apply: used, construct: used, get: () => member });
}

function unusableModule(name: string): object {
  const member: unknown = Reflect.get(unusableValue(name), "default");
  return new Proxy({}, { has: () => true, get: () => member, ownKeys: user(name) });
}

export const unusable = Object.fromEntries(names.split(/\s+/).map((name) => [name, unusableModule(name)]));
