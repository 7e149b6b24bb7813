// JSON as a standard cell writes and reads it: bytes are {"$bytes": base64}, and an integer keeps all its digits.
import { types } from "node:util";

const maxDepth = 128;

/** The bytes of a buffer or a view of one, not copied. Anything else gives undefined. */
export function bytesOf(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return types.isAnyArrayBuffer(value) ? new Uint8Array(value) : undefined;
}

function asBase64(bytes: Uint8Array): string {
  return `{"$bytes":"${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64")}"}`;
}

/** Throws a TypeError that names the place, from `root`, of what can't be sent. */
export function encode(top: unknown, root: string, writeBytes = asBase64): string {
  const parents: object[] = [];
  const path: string[] = [];
  const refuse = (why: string) => new TypeError(`${[root, ...path.slice(0, 12)].join(".")} ${why}.`);

  function member(key: string, value: unknown): string | undefined {
    path.push(key);
    const text = write(value);
    path.pop();
    return text;
  }

  function write(value: unknown, converted = false): string | undefined {
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return JSON.stringify(value);
    if (types.isUint8Array(value) || types.isAnyArrayBuffer(value) || types.isDataView(value)) return writeBytes(bytesOf(value)!);
    const { toJSON, then } = value as { toJSON?: unknown; then?: unknown };
    if (!converted && typeof toJSON === "function") return write(toJSON.call(value, path.at(-1) ?? ""), true);
    if (typeof then === "function") throw refuse("is a promise: await it");
    if (types.isBoxedPrimitive(value)) return write(value.valueOf());
    if (parents.includes(value)) throw refuse("contains itself");
    // A request puts two levels of its own round a value, and the service checks the exact depth.
    if (parents.length > maxDepth + 2) throw refuse(`is nested more than ${maxDepth} levels deep`);
    parents.push(value);
    const text = writeCollection(value);
    parents.pop();
    return text;
  }

  function writeCollection(value: object): string {
    let entries: Iterable<[unknown, unknown]>;
    if (types.isMap(value)) entries = value;
    else if (value instanceof Error || types.isNativeError(value)) entries = [["name", value.name], ["message", value.message]];
    else if (Symbol.iterator in value) return `[${Array.from(value as Iterable<unknown>, (item, i) => member(String(i), item) ?? "null").join(",")}]`;
    else if (Symbol.asyncIterator in value) throw refuse("is a stream: collect it first");
    else if (value instanceof Blob || "bodyUsed" in value && value instanceof Response) throw refuse("has not been read: await its text() or arrayBuffer()");
    else entries = Object.entries(value);
    const members = [];
    for (const [key, item] of entries) {
      const text = member(String(key), item);
      if (text !== undefined) members.push(`${JSON.stringify(String(key))}:${text}`);
    }
    return `{${members.join(",")}}`;
  }

  return write(top) ?? "null";
}

/** Gives a Buffer for `$bytes`, and a BigInt for an integer whose digits a number would change. */
export function decode(text: string): unknown {
  let mark: string | undefined;
  if (/(?<![.\d])\d{16}/.test(text)) text = markIntegers(text, (mark = crypto.randomUUID()));
  else if (!text.includes('"$bytes"')) return JSON.parse(text);
  return JSON.parse(text, (_, value) => {
    if (typeof value !== "object" || value === null) return value;
    if (mark !== undefined && mark in value) return BigInt(value[mark]);
    if (typeof value.$bytes !== "string" || Object.keys(value).length !== 1) return value;
    const bytes = Buffer.from(value.$bytes, "base64");
    return bytes.toString("base64") === value.$bytes ? bytes : value;
  });
}

// Node 20 does not show a reviver the source of a number, so such integers are wrapped beforehand.
function markIntegers(text: string, mark: string): string {
  const token = /"|-?\d[\d.eE+-]*/g;
  let marked = "";
  let copied = 0;
  for (let match; (match = token.exec(text)); ) {
    const [found] = match;
    if (found === '"') {
      let i = token.lastIndex;
      while (i < text.length && text[i] !== '"') i += text[i] === "\\" ? 2 : 1;
      token.lastIndex = i + 1;
    } else if (found.length > 15 && /^-?[1-9]\d*$/.test(found) && String(Number(found)) !== found) {
      marked += `${text.slice(copied, match.index)}{"${mark}":"${found}"}`;
      copied = token.lastIndex;
    }
  }
  return marked + text.slice(copied);
}
