// Evaluates each line of stdin, a JSON string of source, in one QuickJS context.
import { createInterface } from "node:readline";
import { getQuickJS } from "quickjs-emscripten";

const context = (await getQuickJS()).newContext();
for await (const line of createInterface({ input: process.stdin })) {
  const value = context.unwrapResult(context.evalCode(JSON.parse(line))).consume(context.dump);
  console.log(JSON.stringify(String(value)));
}
