// The smoke check, as entries that the worker calls: smokeStart, smokeStep until it answers, then smokeResult.
import { useLayoutEffect, type ComponentType, type ReactNode } from "react";
import { createRoot, type Root } from "react-dom/client";
import { native } from "../../../core/native";
import { judged } from "../app/judge";
import { linked } from "../app/link";
import { Boundary, loadSubject, subject } from "../app/subject";
import { locales, noteComparisons } from "../browser/locales";
import { gaveMadeUp } from "../browser/madeup";
import { markup, startTag } from "../browser/markup";
import { page } from "../browser/page";
import { watchDrawing } from "../browser/pixels";
import { recordStill, takeStill } from "../canvas/still";
import { definitionOf, findDispatcher } from "../fiber";
import { noComponent } from "../load";
import { versions, versionsOf } from "../modules";
import { takeProgram } from "../program";
import { Providers } from "../providers";
import { onConsole } from "./console";
import { caught, check, conclude, lacking, uncaught, warn, type Finding } from "./finding";
import { answerFrom, type Fixtures } from "./fixtures";
import { interact, stopped } from "./interact";
import { runningLoop } from "./loop";
import { loadPage, pageNodes, pageVersions, warnOfMissing } from "./page";
import { pace, settle, type Steps } from "./settle";
import { findings, inspect, watch, watchBackend } from "./shown";

interface Options {
  interact?: boolean;
  /** The most characters of markup to give. Absent: give none. */
  markup?: number;
  /** Whether to record what canvases draw. */
  draw?: boolean;
  fixtures?: Fixtures;
  /** The virtual time until which timers are not throttled. */
  promptUntil?: number;
  /** Whether the worker answers smokeGoOn. */
  timed?: boolean;
  /** The text of an HTML page. Absent: the artifact is the program that ran last. */
  page?: string;
}

/** How much virtual time an artifact gets to load, and again to run its timers. */
const horizonMs = 10_000;

let container = document.createElement("div");
let root: Root | undefined;

/** Gives the root, which is made ahead of time because it costs over a hundred listeners. */
export function smokeRoot(): Root {
  const onCaughtError = (error: unknown, { errorBoundary }: { errorBoundary?: unknown }) => (errorBoundary instanceof Boundary ? uncaught : caught)(error);
  return (root ??= createRoot(container, { onUncaughtError: uncaught, onCaughtError, onRecoverableError() {} }));
}

/** Makes the next root anew, for when React has been replaced. */
export function forgetRoot(): void {
  root = undefined;
  container = document.createElement("div");
}

function Mounted({ children }: { children: ReactNode }) {
  findDispatcher();
  useLayoutEffect(() => {
    if (check.phase === "render") check.phase = "effect";
  }, []);
  return children;
}

/** Renders a component, and runs its effects and timers. */
export function* mount(Artifact: ComponentType): Steps {
  check.phase = "render";
  watch.root = definitionOf(Artifact) ?? "";
  document.body.prepend(container);
  smokeRoot().render(
    <Providers>
      <Mounted>
        <Artifact />
      </Mounted>
    </Providers>,
  );
  yield* runTimers();
}

/** Finishes the first render, and runs the timers. One that draws much in each frame has shown by its first few that it works. */
function* runTimers(): Steps {
  pace.mayRest = pace.timed;
  yield* settle(horizonMs);
}

/** Whether the artifact has called createRoot on an element of the page. */
function mountsItself(): boolean {
  return [...document.body.children].some((element) => Object.keys(element).some((key) => key.startsWith("__reactContainer$")));
}

let imported: string[] = [];
let firstMarkup: string | null | undefined;

let still: ReturnType<typeof takeStill> = {};

/** Puts before some markup the roots on which a script may have chosen a theme. Only a preview keeps them. */
function withRoots(inside: string | undefined): string | null {
  if (inside === undefined) return null;
  const { documentElement: html, body } = document;
  if (check.page) return html?.hasAttributes() ? startTag(html) + inside : inside;
  return html.className || body.className ? startTag(html).replace(/>$/, " data-tailwind>") + startTag(body) + inside : inside;
}

function takeMarkup(most: number): string | null {
  still = takeStill();
  if (check.page) return withRoots(markup(pageNodes(), most));
  const nodes = [...document.body.children].flatMap((element): Node[] => {
    // Recharts leaves an element for measuring text, and Radix its focus guards.
    if (element.id === "recharts_measurement_span" || element.hasAttribute("data-radix-focus-guard")) return [];
    return element === container || element.id === "root" ? [...element.childNodes] : [element];
  });
  return withRoots(markup(nodes, most));
}

function* run(options: Options): Steps {
  const program = takeProgram();
  check.words = program.words;
  noteComparisons(String(program.body));
  imported = program.imports.map((entry) => entry.from);
  check.imports = imported.some((from) => from !== "react/jsx-dev-runtime");
  let loaded: { component?: ComponentType } | undefined;
  loadSubject(program, warn).then((component) => (loaded = { component }), uncaught);
  yield* settle(horizonMs, () => loaded !== undefined);
  if (!loaded) {
    return conclude("inconclusive", { message: "The top level awaits something that gets no answer here, such as a tool or fetch with no fixture." });
  }
  // A component may import its app's entry, which mounts the app and need not show the component.
  const isAppsPart = subject?.setup.path && loaded.component && !imported.some((from) => from.startsWith("react-dom"));
  if (mountsItself() && !isAppsPart) {
    check.phase = "render";
    yield* settle(0);
    check.phase = "effect";
    yield* runTimers();
  } else if (loaded.component) {
    yield* mount(loaded.component);
    if (check.phase === "render") warn("The root stayed suspended, so nothing was mounted. A Suspense boundary or a fixture would show more.");
  } else if (subject?.setup.path) {
    yield* settle(horizonMs);
    return warn("The file has no component, so only its imports and its top level were run.");
  } else {
    return uncaught(noComponent());
  }
  yield* examine(options);
}

function* runPage(text: string, options: Options): Steps {
  yield* loadPage(text, horizonMs);
  yield* examine(options);
}

function* examine(options: Options): Steps {
  if (options.markup) firstMarkup = takeMarkup(options.markup);
  watch.on &&= check.phase !== "render";
  yield* inspect();
  if (options.interact) yield* interact();
}

let steps: Steps | undefined;
let markupLimit: number | undefined;

/** Sends what happens on the page to the check, and makes `work` what smokeStep advances. */
export function begin(work: Steps): void {
  Object.assign(page, { uncaught, log: onConsole, lacks: lacking });
  steps = work;
}

let cutShort = false;

function outOfTime(): void {
  cutShort = true;
  if (check.phase !== "interact") return warn("The check stopped before all of the page's timers and frames had run: there was no time for more.", 0);
  stopped("there was no time for more, which a higher time limit would give");
}

function result(finding: Finding | undefined): string {
  // What is above the artifact is ours.
  const ours = finding?.components.findLastIndex((place) => place.name === Mounted.name) ?? -1;
  if (ours >= 0) finding?.components.splice(ours);
  if (check.page) warnOfMissing();
  const warnings = [...check.warnings.values()];
  return JSON.stringify({ ...finding, ...still, cutShort, warnings, libraries: check.page ? pageVersions() : versionsOf(imported), markup: firstMarkup, markupDropped: firstMarkup === null });
}

Object.assign(native.entries, {
  smokeStart(options: Options): void {
    if (options.fixtures) answerFrom(options.fixtures);
    markupLimit = options.markup;
    if (options.draw) recordStill();
    watchDrawing();
    pace.promptUntil = options.promptUntil ?? -1;
    pace.timed = options.timed ?? false;
    watchBackend();
    locales.replaced = (lacked, used) => {
      warn(`This check lacks ${lacked}, and used ${used}.`);
      gaveMadeUp(`${lacked}, for which ${used} stands in`);
    };
    begin(options.page === undefined ? run(options) : runPage(options.page, options));
  },

  /** Runs one task. It answers when there is no more to do, or when smokeGoOn must be asked. */
  smokeStep: () => (linked.refresh?.(), check.finding || steps?.next().done || pace.resting ? "done" : undefined),

  /** Says whether smokeStep has more to do, given whether there is time for it. */
  smokeGoOn(inTime: boolean): string | undefined {
    if (!pace.resting || check.finding) return undefined;
    pace.resting = false;
    if (!inTime) outOfTime();
    return inTime ? "more" : undefined;
  },

  /** Ends an interaction well, though the time limit cut a step. It declines if anything else was cut. */
  smokeAbandon(): string | undefined {
    if (!pace.mayRest || check.finding || runningLoop()) return undefined;
    outOfTime();
    return "abandoned";
  },

  smokeFindings: (free: Parameters<typeof findings>[0]) => JSON.stringify(findings(free)),

  smokeStepWords: () => check.step,

  /** Takes a rejection that nothing handled. Only the engine sees those. */
  smokeRejected: uncaught,

  smokePhase: () => check.phase,

  smokeVersions: () => JSON.stringify(versions),

  smokeResult(): string {
    if (markupLimit && firstMarkup === undefined) firstMarkup = takeMarkup(markupLimit);
    return result(judged(check.finding));
  },

  /** The result, at the time limit, if a loop that React reported was still running. */
  smokeLoop: () => runningLoop() && result(runningLoop()),
});
