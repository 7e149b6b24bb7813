// What the adapters tell a model of the one tool that runs its code.
import type { Cellblock } from "./client.js";
import type { Result } from "./result.js";
import { type CellOptions, Session } from "./session.js";
import type { Tools } from "./tools.js";

/** With a client each call has a new realm. With a session, names and files last from call to call. */
export type Runner = Cellblock | Session;

export interface CodeToolOptions extends Pick<CellOptions, "tools" | "input" | "files" | "limits" | "onPrint" | "onApproval"> {
  /** In place of the text before the declarations. */
  description?: string;
  /** Gets each whole result, with its files and trace. The model gets it as text. */
  onResult?: (result: Result) => unknown;
}

/** @internal */
export const codeToolOptions = ["tools", "input", "files", "limits", "onPrint", "onApproval", "description", "onResult"];

export type CodeSchema = {
  type: "object";
  properties: { code: { type: "string"; description: string } };
  required: string[];
  additionalProperties: false;
};

/** @internal */
export function codeSchema(): CodeSchema {
  return { type: "object", properties: { code: { type: "string", description: "JavaScript or TypeScript." } }, required: ["code"], additionalProperties: false };
}

/** @internal */
export async function describe(runner: Runner, tools: Tools | undefined, description?: string): Promise<string> {
  const realm = runner instanceof Session ? "Top-level names and files stay for later calls." : "Each call starts afresh: no name or file stays for the next.";
  description ??= `Run JavaScript or TypeScript in a sandbox. ${realm}

- Top-level await and return work. You get what the code logs with console.log, and what it returns, as JSON.
- Call the tools below as await tools.name(input), as many as you need and with Promise.all if they are independent. A failed call throws a ToolError.
- Return only what you need: long output is cut.
- There is no network but through the tools. import and require work for Node's fs (in /data), path and crypto, and for lodash, date-fns, papaparse, zod and the like.`;
  return `${description}\n\n\`\`\`ts\n${(await runner.declarations(tools)).trimEnd()}\n\`\`\``;
}
