// The least of an MCP server on stdio.
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { name: { type: "string" } } };
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } }),
  "tools/list": () => ({ tools: ["greet", "erase"].map((name) => ({ name, inputSchema })) }),
  "tools/call": (call) => ({ content: [{ type: "text", text: `${process.env.GREETING} ${call.arguments.name} in ${process.cwd()}` }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "No such method." } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
