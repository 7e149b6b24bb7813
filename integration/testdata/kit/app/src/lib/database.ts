export { readFileSync as query } from "node:fs";
