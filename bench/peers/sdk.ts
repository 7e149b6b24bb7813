// As run.ts, through the TypeScript SDK, whose built entry point is the argument.
import { createInterface } from "node:readline";
import type * as SDK from "../../sdk/typescript/src/index.js";

const { Cellblock }: typeof SDK = await import(process.argv[2]!);
const cb = await Cellblock.start();
for await (const line of createInterface({ input: process.stdin })) {
  const start = performance.now();
  const result = await cb.run(JSON.parse(line));
  const ms = performance.now() - start;
  console.log(JSON.stringify({ ms, value: String(result.ok ? result.value : result.error) }));
}
await cb.close();
