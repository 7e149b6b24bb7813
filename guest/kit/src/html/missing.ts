// Scripts that a page asks for and does not get: those that the kit lacks, and those that a browser would not get either.
import { mayCauseAnyError } from "../browser/madeup";
import { lack } from "../browser/page";
import { LoadError, unknownPackages } from "../fault";
import type { Address } from "./address";
import { source } from "./source";

/** What was not run, each with the line that asks for it. */
export const missing = {
  lacked: new Map<string, number | undefined>(),
  /** For a script that its host doesn't have, also the name that it would have defined, and why it is not there. */
  gone: new Map<string, { line?: number; name: string; why: string }>(),
};

export const revisionOf = ({ version }: Address) => (version ? Number(version.split(".")[1]) : Infinity);

/** Why an address is known to answer 404, if it is. */
export function whyGone(address: Address, url: string): string | undefined {
  const { name, path, version } = address;
  // Given no exact version, jsDelivr goes back to the last release that has the file.
  const fallsBack = url.includes("jsdelivr") && !/@(\d+\.\d+|r\d)/.test(url);
  if (/^react(-dom)?$/.test(name)) return address.verbatim && path.startsWith("umd/") && parseInt(version) >= 19 ? "React has had no builds for a plain <script> since 19" : undefined;
  if (name !== "three" || fallsBack || address.converted) return undefined;
  const revision = revisionOf(address);
  if (url.includes("cdnjs.cloudflare.com") && revision >= 100 && path.startsWith("examples/")) return "cdnjs has none of three's examples";
  if (path.startsWith("examples/js/") && revision >= 148) return "three has had no examples/js since r148; import the addon from examples/jsm";
  return /^(build\/)?three(\.min)?\.js$/.test(path) && revision > 160 ? "three has had no build for a plain <script> since r161; import three.module.js" : undefined;
}

export function noteGone({ name, path }: Address, url: string, why: string, line?: number): void {
  const global = { react: "React", "react-dom": "ReactDOM" }[name] ?? (path.startsWith("examples/") ? path.replace(/.*\/|\..*/g, "") : "THREE");
  if (!unknownPackages.spared) throw new LoadError("artifact", `The script "${url}" does not exist: ${why}.`, line);
  missing.gone.set(url, { line, name: global, why });
}

/** Any name in the page that nothing defines may be a lacked script's, so the page's first reading of one ends the check. */
function trapFreeNames(): void {
  // In a prototype, the page may still declare them.
  const holder = Object.create(Object.getPrototypeOf(globalThis)) as object;
  for (const name of new Set(source.text.match(/[A-Za-z_$][\w$]*/g))) {
    if (name in globalThis) continue;
    Object.defineProperty(holder, name, {
      configurable: true,
      get() {
        const element = document.getElementById(name);
        if (element || new Error().stack?.split("\n", 2)[1]?.includes("(kit-")) return element ?? undefined;
        return lack(`${name}, which may come from the script "${[...missing.lacked.keys()].join('" or "')}",`);
      },
      set(value: unknown) {
        Object.defineProperty(this ?? globalThis, name, { value, configurable: true, enumerable: true, writable: true });
      },
    });
  }
  Object.setPrototypeOf(globalThis, holder);
}

/** Goes on without a script that the kit lacks. */
export function noteLacked(url: string, line?: number): void {
  if (missing.lacked.size === 0) trapFreeNames();
  missing.lacked.set(url.slice(0, 200), line);
  mayCauseAnyError(`the script "${url.slice(0, 200)}", which is not in the render kit`);
}
