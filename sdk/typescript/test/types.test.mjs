import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { root } from "./rig.mjs";

const [wire, usage] = ["dist/wire.d.ts", "test/usage.ts"].map((name) => join(root, name));
const program = ts.createProgram([wire, usage], { strict: true, skipLibCheck: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, types: [] });
const checker = program.getTypeChecker();
const { schemas } = JSON.parse(readFileSync(join(root, "../../internal/app/server/openapi.json"), "utf8")).components;

// Both sides come to one form: a type's name, a sorted list of choices, { items }, { values } or { fields }.
function ofSchema(schema) {
  if (schema.$ref) return ofSchema(schemas[schema.$ref.split("/").at(-1)]);
  if (schema.enum) return schema.enum.toSorted();
  if (schema.type === "array") return { items: ofSchema(schema.items) };
  if (schema.type !== "object") return schema.type === "integer" ? "number" : (schema.type ?? "unknown");
  if (!schema.properties) return { values: ofSchema(schema.additionalProperties) };
  return { fields: Object.fromEntries(Object.entries(schema.properties).map(([name, field]) => [schema.required?.includes(name) ? name : `${name}?`, ofSchema(field)])) };
}

function ofType(given) {
  if (given.flags & ts.TypeFlags.Unknown) return "unknown";
  const type = given.getNonNullableType();
  if (type.isUnion() && type.types.every((choice) => choice.isStringLiteral())) return type.types.map((choice) => choice.value).sort();
  if (checker.isArrayType(type)) return { items: ofType(type.getNumberIndexType()) };
  if (!(type.flags & ts.TypeFlags.Object)) return checker.typeToString(type);
  if (type.getStringIndexType()) return { values: ofType(type.getStringIndexType()) };
  return { fields: Object.fromEntries(type.getProperties().map((field) => [field.name + (field.flags & ts.SymbolFlags.Optional ? "?" : ""), ofType(checker.getTypeOfSymbol(field))])) };
}

test("each type is the schema of the same name in openapi.json", () => {
  const types = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(wire)));
  assert.deepEqual(types.map(({ name }) => name).filter((name) => !schemas[name]).sort(), ["FailureCode", "FindingKind", "TracedCall"], "these are parts of others");
  for (const type of types.filter(({ name }) => schemas[name])) {
    assert.deepEqual({ [type.name]: ofType(checker.getDeclaredTypeOfSymbol(type)) }, { [type.name]: ofSchema(schemas[type.name]) });
  }
});

test("a user's code gets its types from the package", () => {
  const own = program.getSourceFiles().filter(({ fileName }) => !fileName.includes("/node_modules/"));
  const faults = own.flatMap((file) => program.getSemanticDiagnostics(file));
  assert.equal(ts.formatDiagnostics(faults, ts.createCompilerHost({})), "");
});
