// The linter is installed with the guest's tools, but covers every TypeScript file in the project.
import { createRequire } from "node:module";

const require = createRequire(new URL("guest/", import.meta.url));
const js = require("@eslint/js");
const ts = require("typescript-eslint");

export default ts.config(
  // Test data is what users write, planted faults included.
  { ignores: ["**/node_modules/", "**/testdata/", "bin/", "**/dist/", ".tools/"] },
  { files: ["**/*.{ts,tsx,mts}"], extends: [js.configs.recommended, ts.configs.recommended] },
  {
    files: ["sdk/typescript/test/*.mjs"],
    extends: [js.configs.recommended],
    languageOptions: { globals: Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, "readonly"])) },
  },
);
