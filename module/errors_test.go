package module_test

import (
	"testing"

	"github.com/cellblock-run/cellblock/module"
)

func TestErrorsCarryTheUsersFileAndLine(t *testing.T) {
	project(t, `
-- typed.ts --
type T = {
  a: 1
};
null.x
-- lib (old)/fail.ts --
interface I {}

export const fail = (): never => { throw new RangeError("deep"); };
-- calls.ts --
import { fail } from "./lib (old)/fail";
fail();
-- node_modules/strict/index.js --
exports.check = () => { throw new Error("from a package"); };
-- package.js --
import { check } from "strict";

check();
-- syntax.ts --
const a = 1;
const b: = 2;
-- syntax.js --
export const a = 1;
a b;
export const c = 1;
-- unfinished.js --
export default {
  a: 1,
-- bad.json --
{
  "a": 1,
}
-- json.ts --
export { default } from "./bad.json";
-- missing.ts --
// "./nope" is gone.
export * from "./nope";
-- export.ts --
import { fail } from "./lib (old)/fail";
export default fail;
import wrong from "./null";
console.log(wrong);
-- null.ts --
export const a = 1;
-- string.js --
throw "text"
-- rejects.js --

Promise.reject(new Error("unhandled"));
export default 1;
-- date.ts --
export default Date.now();
-- style.ts --
import "./a.css";
-- a.css --
`)
	expect(t, module.Options{}, "typed.ts", "import typed.ts:4: TypeError...", "calls.ts", "import lib (old)/fail.ts:3: RangeError: deep",
		"package.js", "import package.js:3: Error: from a package", "syntax.ts", "import syntax.ts:2: SyntaxError...",
		"syntax.js", "import syntax.js:2: SyntaxError...", "unfinished.js", "import unfinished.js:2: SyntaxError...end of file",
		"json.ts", "import bad.json:3: SyntaxError...", "missing.ts", `import missing.ts:2: missing.ts can't import "./nope": nope does not exist`,
		"export.ts", `import export.ts:3: SyntaxError: null.ts has no export named "default"`, "string.js", "import string.js: threw text",
		"rejects.js", "import rejects.js:2: Error: unhandled", "date.ts", "import date.ts:1: ReferenceError...--clock...",
		"style.ts", "import style.ts:1: ...a.css is not JavaScript...", "absent.ts", "import absent.ts: absent.ts does not exist",
		"typed.ts", "import typed.ts:4: TypeError...", "null.ts", `{"a":1}`)
}

// A failed compilation frees modules that others in its cycle still point to.
func TestAFaultInACycleSpoilsOnlyWhatLeadsToIt(t *testing.T) {
	project(t, `
-- a.mjs --
import "./good.mjs";
import "./b.mjs";
import "./broken.mjs";
-- b.mjs --
import "./a.mjs";
-- c.mjs --
import "./b.mjs";
-- broken.mjs --
a b
c;
-- good.mjs --
export default 1;
-- throws.mjs --
throw new Error("late");
-- catches.mjs --
const why = (name) => import(name).catch((e) => e.message.slice(0, 11));
export default [await why("./b.mjs"), await why("./nope.mjs"), await why("./throws.mjs")];
`)
	const broken = "import broken.mjs:1: SyntaxError..."
	expect(t, module.Options{}, "a.mjs", broken, "b.mjs", broken, "c.mjs", broken, "good.mjs", "1", "catches.mjs", `["SyntaxError","catches.mjs","late"]`)
}

func TestATypeExportedAsAValueNamesTheRemedy(t *testing.T) {
	project(t, `
-- types.ts --
export interface Shape {}
export const sides = 3;
-- barrel.ts --
export { Shape, sides } from "./types";
-- mended.ts --
export { type Shape, sides } from "./types";
`)
	expect(t, module.Options{}, "barrel.ts", `import barrel.ts:1: ...no export named "Shape"...write "export type"...`, "mended.ts", `{"sides":3}`)
}
