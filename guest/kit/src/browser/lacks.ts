// Tells what we lack from what an artifact made up. Every name that Chrome has and this page does not becomes a trap;
// any other name stays undefined, as it is in a browser.
import { inArtifact } from "../program";
import { define } from "./define";
import { isGuarded, trapHolders } from "./guards";
import { lack, page, standIns } from "./page";

/** Chrome's interfaces, each with its members. "Window" includes the global constructors. */
export type PlatformNames = Record<string, string[]>;

/** The last missing name that a library read. Libraries probe for features, so that alone means nothing. */
export const probe = { what: "", frame: "" };

/** What the artifact's own code finds in place of a trap, by the trap's name. See own.ts. */
export const ownAPIs = new Map<string, (owner: object) => unknown>();

let end = { file: "", line: 0, column: 0 };

function place(frame: string) {
  const [, file = "", line, column] = /([^\s(]+):(\d+):(\d+)\)?$/.exec(frame) ?? [];
  return { file, line: Number(line), column: Number(column) };
}

// The browser's code starts here. The bundler puts CommonJS packages, React among them, before it.
const start = place(new Error().stack?.split("\n")[0] ?? "");

type Place = typeof start;
const before = (a: Place, b: Place) => a.line < b.line || (a.line === b.line && a.column < b.column);

/** Marks the caller's place as the end of the browser's code. */
export function markEnd(): void {
  end = place(new Error().stack?.split("\n")[1] ?? "");
}

/** Whether a line of a stack trace is in the browser's own code. */
export function inBrowser(frame: string): boolean {
  const at = place(frame);
  return at.file === end.file && before(start, at) && before(at, end);
}

/** A value that passes a feature test, as the real one would, and reports any real use of it. */
function standIn(what: string): unknown {
  const used = () => lack(what);
  const proxy = new Proxy(function () {}, { apply: used, construct: used, get: used, set: used, has: used });
  standIns.set(proxy, what);
  return proxy;
}

function trap(holder: object, name: string, what: string): void {
  Object.defineProperty(holder, name, {
    configurable: true,
    get() {
      if (name.startsWith("on") && name === name.toLowerCase()) return null;
      const frame = new Error().stack?.split("\n", 2)[1] ?? "";
      if (inArtifact(frame)) {
        if (ownAPIs.has(what)) return ownAPIs.get(what)?.(this);
        return isGuarded(name, what) ? undefined : standIn(what);
      }
      Object.assign(probe, { what, frame });
      return undefined;
    },
    set(value: unknown) {
      Object.defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true });
    },
  });
}

function trapMembers(target: object, label: string, names: string[]): void {
  const missing = names.filter((name) => !(name in target));
  if (missing.length === 0) return;
  // The traps go in a prototype of their own, where libraries that test with hasOwnProperty don't see them.
  const holder = Object.create(Object.getPrototypeOf(target));
  for (const name of missing) trap(holder, name, label + name);
  Object.setPrototypeOf(target, holder);
  const owner = { "": "window", "Navigator.": "navigator", "Document.": "document" }[label];
  if (owner) trapHolders.set(owner, holder);
}

/** Sets the traps. It runs after the libraries have loaded, so that they choose their fallbacks undisturbed. */
export function trapLacks(platform: PlatformNames): void {
  const instances: Record<string, object | undefined> = {
    Navigator: navigator, Performance: performance, Crypto: crypto, Screen: screen, History: history, Location: location,
    Clipboard: navigator.clipboard, MediaDevices: navigator.mediaDevices, FontFaceSet: document.fonts, Selection: getSelection() ?? undefined,
    VisualViewport: visualViewport ?? undefined, Document: document, Intl, CSS, console,
    DOMTokenList: Object.getPrototypeOf(document.body.classList), Range: Object.getPrototypeOf(document.createRange()),
  };
  // linkedom keeps these on each node, and not on its class.
  const samples = [document.createElementNS("http://www.w3.org/2000/svg", "g"), document.createAttribute("a")];
  const fields = new Set(samples.flatMap((node) => Object.getOwnPropertyNames(node)));
  for (const [name, members] of Object.entries(platform)) {
    // One class stands for all of SVG's.
    const Class: unknown = Reflect.get(globalThis, /^SVG.*Element$/.test(name) ? "SVGElement" : name);
    const target = instances[name] ?? (typeof Class === "function" ? (Class.prototype as object | undefined) : undefined);
    if (!target || name === "Window") continue;
    const isNode = /^(Node|Element|Attr|SVG.*)$/.test(name);
    const own = members.filter((member) => !member.endsWith("_static") && !(isNode && fields.has(member)));
    trapMembers(target, name + ".", target === SVGElement.prototype ? own.filter((m) => !/^(name|type|href|target)$/.test(m)) : own);
    const statics = members.filter((member) => member.endsWith("_static")).map((member) => member.slice(0, -"_static".length));
    const holder = typeof Class === "function" ? Class : target;
    for (const member of statics) if (!(member in holder)) trap(holder, member, `${name}.${member}`);
  }
  for (const name of ["lastMatch", ...[..."123456789"].map((digit) => "$" + digit)]) trap(RegExp, name, "RegExp." + name);
  trapMembers(globalThis, "", platform.Window);
}

/** Whether a refusal of Intl's is about to be handled, by locales.ts. */
export const refusals = { handled: false };

/** Reports the lacks that libraries raise as errors which an artifact might catch. */
export function trapLibraries(): void {
  // Our Intl refuses a locale or a time zone that it has no data for with a RangeError.
  define(globalThis, {
    RangeError: new Proxy(RangeError, {
      construct(target, args, newTarget) {
        const what = /^(.*?) (?:is|are) not (?:available|known) here/.exec(String(args[0]))?.[1];
        if (what && !refusals.handled) page.lacks(`${what} (Intl)`);
        return Reflect.construct(target, args, newTarget);
      },
    }),
  });
}
