// Runs each line of stdin, a JSON string of source, with the npm package "run",
// and answers with its value and the time that it took in this process.
import { createInterface } from "node:readline";
import { run } from "run";

for await (const line of createInterface({ input: process.stdin })) {
  const start = performance.now();
  const result = await run({ source: JSON.parse(line) });
  const ms = performance.now() - start;
  console.log(JSON.stringify({ ms, value: result.status === "completed" ? String(result.value) : result.status }));
}
