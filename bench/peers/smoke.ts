// Loads the render kit's scripts into QuickJS, checks one compiled artifact, prints its status and exits.
// Usage: smoke.mjs ARTIFACT.js KIT.js...
import { readFileSync } from "node:fs";
import { getQuickJS } from "quickjs-emscripten";

/** Gives the guest what our engine has built in. It runs inside QuickJS, as source text. */
function prelude() {
  Object.assign(globalThis, {
    __native: {
      entries: {},
      lexicals: {},
      realm: globalThis,
      classOf: (value: unknown) => Object.prototype.toString.call(value).slice(8, -1),
      toBytes: (text: string) => Uint8Array.from(unescape(encodeURIComponent(text)), (byte) => byte.charCodeAt(0)),
      toText: (bytes: Uint8Array) => decodeURIComponent(escape(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))),
      // These may decline, and the guest then does the work.
      host() {},
      stringify() {},
      parse() {},
      cloneData() {},
      compareByWeights() {},
    },
    DOMException: class extends Error {},
  });
}

const runtime = (await getQuickJS()).newRuntime();
const vm = runtime.newContext();
const run = (code: string, name = "driver") => vm.unwrapResult(vm.evalCode(code, name)).consume(vm.dump);

for (const [name, convert] of Object.entries({ atob, btoa })) {
  vm.setProp(vm.global, name, vm.newFunction(name, (text) => vm.newString(convert(vm.getString(text)))));
}
run(`(${prelude})()`);
const [artifact, ...scripts] = process.argv.slice(2);
for (const script of scripts) run(readFileSync(script, "utf8"), script);
run(readFileSync(artifact, "utf8"), "<artifact>");
run("__native.entries.smokeStart({})");
while (!run("__native.entries.smokeStep()")) runtime.executePendingJobs();
const result = JSON.parse(run("__native.entries.smokeResult()"));
console.log(result.status ? `${result.status}: ${result.message}` : "ok");
