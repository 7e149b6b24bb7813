// Mermaid, as a module and as the check of a diagram. It is a bundle of its own, in which each type of diagram is
// evaluated when it is first met.
import * as mermaid from "mermaid";
import { native } from "../../core/native";
import manifest from "../package.json";

declare const __addModules: (modules: Record<string, object>) => void;

interface Result {
  status: "ok" | "failed" | "inconclusive";
  phase?: "compile" | "render";
  message?: string;
  line?: number;
  warnings: { message: string }[];
  markup?: string;
  libraries: Record<string, string>;
}

const result: Result = { status: "inconclusive", phase: "compile", warnings: [], libraries: { mermaid: manifest.dependencies.mermaid } };

function fault(error: unknown): Partial<Result> {
  if (!(error instanceof mermaid.MermaidError)) return { status: "inconclusive", message: `Mermaid could not run here: ${String(error)}` };
  const { code, line, shortMessage: message } = error;
  if (code === "UNSUPPORTED_DIAGRAM") {
    return { status: "failed", line, message: `${message}\nA diagram starts with its type, such as "flowchart TD" or "sequenceDiagram".` };
  }
  // The rest are limits, which a page may raise, and Mermaid's own faults.
  return { status: code === "SYNTAX" || code === "SEMANTIC" ? "failed" : "inconclusive", line, message };
}

async function check(text: string): Promise<void> {
  try {
    const { warnings } = await mermaid.parse(text);
    result.warnings = warnings.map(({ message }) => ({ message }));
    result.phase = "render";
    // Its tables measure text better than the kit's canvas does.
    const { svg } = await mermaid.render("diagram", text, { config: { deterministic: true } });
    Object.assign(result, { status: "ok", phase: undefined, markup: svg });
  } catch (error) {
    Object.assign(result, fault(error));
  }
}

Object.assign(native.entries, {
  /** Starts a check, which needs nothing but promise jobs to end. */
  mermaidStart: (text: string) => void check(text),
  mermaidResult: () => JSON.stringify(result),
});

__addModules({ mermaid });
