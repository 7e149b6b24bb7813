// Opens an HTML page as a browser does: it parses up to each script and runs it, then runs the deferred ones and fires
// the load events. It knows nothing of the smoke check. A driver advances it, and hears of faults through browser/page.
import { liveCollections } from "../browser/collections";
import { define } from "../browser/define";
import { runHandlers } from "../browser/handlers";
import { addPageMembers } from "../browser/members";
import { nameElements } from "../browser/named";
import { page } from "../browser/page";
import { documentParser, parsedScripts, parseFragment } from "../browser/parser";
import { applySheets, assumeRules } from "../browser/sheets";
import { tree, watchTree } from "../browser/watch";
import { LoadError } from "../fault";
import { readAddress } from "./address";
import { allowImports } from "./imports";
import { loaded } from "./libraries";
import { kindOf, runInserted, runScript } from "./scripts";
import { lineOfCode, lineOfTag, source } from "./source";

type Steps = Generator<void, void>;

function emptyDocument(): void {
  document.documentElement.remove();
  const part = (tag: string) => {
    for (let child = document.documentElement?.firstElementChild; child; child = child.nextElementSibling) if (child.localName === tag) return child;
    return null;
  };
  define(document, {
    get head() {
      return part("head");
    },
    get body() {
      return part("body");
    },
    get scrollingElement() {
      return document.documentElement;
    },
    readyState: "loading",
    currentScript: null,
  });
  // No script may declare these again, nor replace them.
  for (const name of ["window", "document", "top"]) Object.defineProperty(globalThis, name, { configurable: false, writable: false });
  Object.defineProperty(globalThis, "location", { configurable: false });
}

function runInsertedScripts(): void {
  let waiting: Element[] = [];
  tree.created.push((element) => element.localName === "script" && waiting.push(element));
  tree.inserted.push(() => {
    if (waiting.length === 0) return;
    const all = waiting.filter((script) => !parsedScripts.has(script));
    const ready = all.filter((script) => script.isConnected && (script.hasAttribute("src") || script.firstChild));
    waiting = all.filter((script) => !ready.includes(script));
    ready.forEach(runInserted);
  });
}

/** What Bootstrap's style sheet hides. */
const bootstrapRules =
  ".d-none:not([class*=-block],[class*=-flex],[class*=-inline]),.modal:not(.show),.collapse:not(.show,.navbar-collapse),.dropdown-menu:not(.show)," +
  ".tab-pane:not(.active),.offcanvas:not(.show),.toast:not(.show),.carousel-item:not(.active) { display: none }";

/** The first of the page's style sheets that is a neighbouring file, whose rules we can't know. */
export const unread = { sheet: "" };

function noteSheet(link: Element): void {
  const url = link.getAttribute("href") ?? "";
  if (!/stylesheet/i.test(link.getAttribute("rel") ?? "")) return;
  if (readAddress(url)?.name === "bootstrap") assumeRules(bootstrapRules);
  else if (!/^\s*([a-z]+:|\/\/)/i.test(url)) unread.sheet ||= url;
}

const scriptEnd = /<\/script[^>]*>/gi;

/** Cuts a text after each end of a script, where parsing must wait. */
function pieces(text: string): string[] {
  const ends = [0, ...[...text.matchAll(scriptEnd)].map((match) => match.index + match[0].length), text.length];
  return ends.slice(1).map((end, i) => text.slice(ends[i], end));
}

class Parsing {
  /** The text that is still to come, and whether each piece is the page's own or was written by a script. */
  #ahead = pieces(source.text).map((text) => ({ text, own: true }));
  #parser = documentParser(document, (element) => this.#made(element));
  #isOwn = true;
  /** How much of what the parser has read was written by scripts. */
  #written = 0;
  /** How many of the pieces ahead the running script has written. */
  #insertAt = 0;
  /** The last script that was opened and has not been run. */
  #script: Element | undefined;

  #made(element: Element): void {
    if (this.#isOwn) source.tagEnds.set(element, this.#parser.tokenizer.preprocessor.offset - this.#written);
    if (element.localName === "script") this.#script = element;
    else if (element.localName === "link") noteSheet(element);
  }

  #feed(text: string, own: boolean): void {
    this.#isOwn = own;
    if (!own) this.#written += text.length;
    this.#parser.tokenizer.write(text, false);
  }

  #ended(): Element | undefined {
    return this.#parser.openElements.current === this.#script ? undefined : this.#script;
  }

  /** What follows a written script waits for it. */
  write(text: string): void {
    for (const piece of pieces(text)) {
      if (this.#ended()) this.#ahead.splice(this.#insertAt++, 0, { text: piece, own: false });
      else this.#feed(piece, false);
    }
  }

  /** Parses up to the end of the next script, and gives that. At the end of the text it gives nothing. */
  next(): Element | undefined {
    while (!this.#ended()) {
      const piece = this.#ahead.shift();
      if (!piece) return undefined;
      this.#feed(piece.text, piece.own);
    }
    const script = this.#script;
    [this.#script, this.#insertAt] = [undefined, 0];
    return script;
  }

  /** Parses what is left and runs none of it. It gives the script that the text ends inside, if there is one. */
  finish(): Element | undefined {
    while (this.next());
    this.#parser.tokenizer.write("", true);
    return this.#script;
  }
}

let parsing: Parsing | undefined;
let reopened = false;

function write(...parts: unknown[]): void {
  const text = parts.join("");
  if (parsing) return parsing.write(text);
  // Once a page has been parsed, writing starts a new one.
  if (!reopened) document.body.replaceChildren();
  reopened = true;
  document.body.append(parseFragment(document.body, text));
}

/** Gives a page whose opening was given up the rest of its elements. */
export function finishParsing(): Element | undefined {
  const unfinished = parsing;
  parsing = undefined;
  return unfinished?.finish();
}

function setReadyState(readyState: DocumentReadyState): void {
  define(document, { readyState });
  document.dispatchEvent(new Event("readystatechange"));
}

/** Opens a page. The work pauses at each yield, for the worker to run queued scripts and promise jobs. */
export function* openPage(text: string): Steps {
  source.text = text;
  emptyDocument();
  watchTree();
  for (const install of [liveCollections, nameElements, applySheets, addPageMembers, allowImports, runInsertedScripts]) install();
  runHandlers(lineOfCode);
  define(document, { write, writeln: (...parts: unknown[]) => write(...parts, "\n"), open: () => void (reopened = false), close() {} });

  const deferred: Element[] = [];
  parsing = new Parsing();
  for (let script; (script = parsing?.next()); ) {
    const kind = kindOf(script);
    if (kind === "data" || kind === "babel" || !script.isConnected) continue;
    if (kind === "module" || (script.hasAttribute("src") && script.hasAttribute("defer") && !script.hasAttribute("async"))) deferred.push(script);
    else yield* runScript(script);
  }
  const cut = finishParsing();
  if (cut && kindOf(cut) !== "data" && !cut.hasAttribute("src")) {
    page.uncaught(new LoadError("artifact", "The page ends inside a <script>, which a browser then never runs: it was cut short, or lacks its </script>.", lineOfTag(cut)));
  }
  setReadyState("interactive");
  for (const script of deferred) yield* runScript(script);
  // Babel's listener is on window, so it hears of the event after those on the document.
  document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
  yield;
  if (loaded.babel) for (const script of document.querySelectorAll("script")) if (kindOf(script) === "babel") yield* runScript(script);
}

/** Fires the load event. A browser runs the tasks that are ready between `openPage` and this. */
export function* finishLoading(): Steps {
  setReadyState("complete");
  dispatchEvent(new Event("load"));
  yield;
  dispatchEvent(Object.assign(new Event("pageshow"), { persisted: false }));
  yield;
}
