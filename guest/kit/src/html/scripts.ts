// Runs one <script>. Only the worker can run text as a script of the page's, so that is queued for it: it takes the queue
// after each task (internal/worker/compile/page).
import { native } from "../../../core/native";
import { clock } from "../browser/clock";
import { define } from "../browser/define";
import { noteCode, runText } from "../browser/handlers";
import { guarded, page } from "../browser/page";
import { LoadError } from "../fault";
import { addImportMap } from "./imports";
import { loadScript, unknown } from "./libraries";
import { lineOfCode, lineOfTag, placeAt, source } from "./source";

/** As page.Source in Go, which reads this. */
interface Queued {
  code: string;
  line: number;
  column: number;
  module: boolean;
  jsx?: boolean;
  types?: boolean;
  /** Babel's preset env makes `var` of `let` and `const`. */
  lowered?: boolean;
}

const queue: Queued[] = [];

/** Whether a script has run as Babel's preset env would have rewritten it. */
export const babel = { lowered: false };

export type Kind = "classic" | "module" | "importmap" | "babel" | "data";

export function kindOf(script: Element): Kind {
  const type = script.getAttribute("type")?.trim().toLowerCase() ?? "";
  if (/^((text|application)\/(x-)?(java|ecma)script)?$/.test(type)) return script.hasAttribute("nomodule") ? "data" : "classic";
  if (/^(module|importmap)(-shim)?$/.test(type)) return type.replace("-shim", "") as Kind;
  return /^text\/(babel|jsx)\b/.test(type) ? "babel" : "data";
}

/** The code of a script, and where it starts in the page's text. That of a script which another wrote is looked for there. */
function placed(script: Element): Pick<Queued, "code" | "line" | "column"> {
  const code = script.textContent ?? "";
  const end = source.tagEnds.get(script);
  return { code, ...(end === undefined ? { line: lineOfCode(script, "", code) || 1, column: 1 } : placeAt(end + 1)) };
}

function forBabel(script: Element): Queued {
  const presets = script.getAttribute("data-presets");
  const module = script.getAttribute("data-type") === "module";
  const lowered = !module && (presets === null || /\b(env|es2015)\b/.test(presets));
  babel.lowered ||= lowered;
  if (script.hasAttribute("data-plugins") && /^\s*(import|export)\b/m.test(script.textContent ?? "")) {
    throw new LoadError("kit", "Babel's plugins are not available in this check, so the page could not be judged.", lineOfTag(script));
  }
  return { ...placed(script), module, jsx: true, types: /\b(ts|tsx|typescript)/.test(presets ?? ""), lowered };
}

const setCurrent = (script: Element | null) => define(document, { currentScript: script });

function loadFrom(script: Element, url: string, kind: Kind): void {
  const line = lineOfTag(script) ?? (lineOfCode(script, "", url) || undefined);
  if (kind === "babel") throw unknown("script", url, line);
  let found = true;
  if (kind === "classic") {
    found = loadScript(url, line);
  } else {
    const link = Reflect.get(globalThis, "__module") as (module: object) => void;
    link({ imports: [{ from: /^[\w-]+(\/|\.m?[jt]sx?$)/.test(url) ? "./" + url : url, line, names: [] }], body: async () => {} });
  }
  script.dispatchEvent(new Event(found ? "load" : "error"));
}

/** Runs a script. It has run once the generator is resumed. */
export function* runScript(script: Element): Generator<void, void> {
  const kind = kindOf(script);
  const url = script.getAttribute("src");
  setCurrent(kind === "module" ? null : script);
  noteCode(script.textContent ?? "");
  guarded(() => {
    if (kind === "importmap") addImportMap(script.textContent ?? "", lineOfTag(script));
    else if (url !== null) return url && loadFrom(script, url, kind);
    else if (kind === "babel") queue.push(forBabel(script));
    else queue.push({ ...placed(script), module: kind === "module" });
  });
  yield;
  setCurrent(null);
}

/** Runs a script that another has put into the page: at once if it is plain text, and otherwise soon. */
export function runInserted(script: Element): void {
  const kind = kindOf(script);
  if (kind === "data" || kind === "babel") return;
  const { code, line } = placed(script);
  // What eval declares with these words, no other script sees.
  if (kind === "classic" && !script.hasAttribute("src") && !/^\s*(let|const|class)\b/m.test(code)) return guarded(() => runText(code, () => line));
  if (kind === "importmap") return guarded(() => addImportMap(code));
  const steps = runScript(script);
  clock.post(() => {
    steps.next();
    clock.post(() => steps.next());
  });
}

Object.assign(native.entries, {
  pageTakeScript: () => (queue.length > 0 ? JSON.stringify(queue.shift()) : undefined),
  pageScriptThrew: (error: unknown) => page.uncaught(error),
});
