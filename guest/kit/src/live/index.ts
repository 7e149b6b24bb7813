// The live component's driver. The worker calls liveEnter, then liveStep until it is idle, then liveFlush.
import { type ComponentType, createElement } from "react";
import { createRoot } from "react-dom/client";
import { native } from "../../../core/native";
import { clock } from "../browser/clock";
import { define } from "../browser/define";
import { page } from "../browser/page";
import { seedRandom } from "../browser/repeatable";
import { LoadError } from "../fault";
import { loadArtifact, noComponent } from "../load";
import { takeProgram } from "../program";
import { Providers } from "../providers";
import { installAbsent } from "./absent";
import { installDragging } from "./dragging";
import { installDrawing, type Screen } from "./drawing";
import { installPointerCapture, movedFocus, replay } from "./events";
import { installGeometry } from "./geometry";
import { takeClaims } from "./gestures";
import { installImages } from "./images";
import { installLoopMarks } from "./loops";
import { forgetLayout, startMeasuring, treeChanged } from "./measure";
import { installObservers, moved, watchList } from "./observers";
import { installOffers } from "./offers";
import { answer, emit, installBackend, log, refuse, seal } from "./outbox";
import { mountPage } from "./page";
import type { Batch, WireEvent } from "./protocol";
import { enqueue, inputState, step } from "./queue";
import { changedStyles, installSheets } from "./styles";
import { installScrolling, takeScrolls } from "./scrolling";
import { changes, container } from "./tree";
import { installUnrelayed } from "./unrelayed";

let props: object = {};
let render = (): void => {};
/** When this entry began, and up to when its timers may run. */
let began = 0;
let due = -Infinity;
let forInput = false;

const lineOf = (error: Error) => (error instanceof LoadError ? error.line : undefined) ?? Number(native.host("line", `${error.stack}`) ?? 0);

function fail(thrown: unknown): void {
  const error = thrown instanceof Error ? thrown : new Error(describe(thrown));
  native.host("fail", `${error.name}`, `${error.message}`, `${lineOf(error)}`);
}

function describe(value: unknown): string {
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  try {
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return "[object]";
  }
}

function format([first, ...rest]: unknown[]): string {
  const fill = (mark: string) => (rest.length === 0 ? mark : mark === "%c" ? (rest.shift(), "") : describe(rest.shift()));
  const head = typeof first === "string" ? first.replace(/%[sdifoOc]/g, fill) : describe(first);
  return [head, ...rest.map(describe)].join(" ");
}

function uncaught(error: unknown): void {
  log("uncaught", () => {
    const line = error instanceof Error ? lineOf(error) : 0;
    return (line ? `line ${line}: ` : "") + describe(error);
  });
}

/** Swaps the smoke render's stand-ins for the real thing. The two share an image, so this waits until a mount. */
function install(origin: number, seed: number): void {
  clock.restart();
  document.body.replaceChildren(container);
  Object.assign(clock, { origin, minDelay: 4, maxTimers: 64 });
  define(clock, {
    get now() {
      return Number(native.host("now"));
    },
    set now(_ignored) {},
  });
  seedRandom(seed);
  page.uncaught = uncaught;
  page.log = (level, args) => log(level, () => format(args));
  page.lacks = (what) => refuse(`${what} is not available to a live component`);
  const told = new Set<string>();
  page.inert = (what) => void (told.has(what) || (told.add(what), log("warn", () => `${what} does nothing in a live component`)));
  installSheets();
  installBackend();
  installPointerCapture();
  installScrolling();
  installDragging();
  installOffers();
  installAbsent();
  installUnrelayed();
  installLoopMarks();
  define(globalThis, { emit, reportError: uncaught });
}

function show(Component: ComponentType | undefined): void {
  // An artifact may have mounted itself, as a main.tsx does.
  if (Object.keys(container).some((key) => key.startsWith("__reactContainer"))) return;
  if (!Component) throw noComponent();
  const root = createRoot(container, { onUncaughtError: fail });
  render = () => root.render(createElement(Providers, null, createElement(Component, { ...props })));
  render();
}

const entries: Record<string, (input: never) => void> = {
  mount(input: { props: object; origin: number; seed: number; page: string | null; screen: (Screen & { measures: boolean }) | null; imageOrigins: string[] | null }) {
    install(input.origin, input.seed);
    installDrawing(input.screen);
    installImages(input.imageOrigins ?? []);
    if (input.screen?.measures) for (const part of [startMeasuring, installGeometry, installObservers]) part();
    if (input.page !== null) return mountPage(input.page);
    props = input.props;
    const warn = (message: string) => log("warn", () => message);
    loadArtifact(takeProgram(), warn).then(show).catch(fail);
  },
  props(input: object) {
    props = input;
    render();
  },
  event(input: Batch | WireEvent) {
    forInput = "events" in input;
    if ("events" in input) enqueue(input);
    else replay(input);
  },
  reply: answer,
  wake: () => (due = began),
};

Object.assign(native.entries, {
  liveEnter(kind: string, input: never): void {
    [began, due, forInput] = [clock.now, -Infinity, false];
    forgetLayout();
    entries[kind](input);
  },
  /** Runs one task, timer or event. Promise jobs are the worker's to run in between. */
  liveStep: () => step(began, due, forInput),
  liveRejected: uncaught,
  liveFlush(): string {
    const set = changes();
    if (set.length > 0 || treeChanged()) moved(true);
    const [now, next] = [clock.now, clock.nextDue()];
    const gestures = { scrolls: takeScrolls(), claims: takeClaims() };
    return seal({ set, ...gestures, ...inputState(), styles: changedStyles(), focus: movedFocus(), watch: watchList(), wakeMs: next === Infinity ? undefined : next - now });
  },
  liveMore: () => seal({ ...inputState(), wakeMs: clock.nextDue() === Infinity ? undefined : clock.nextDue() - clock.now }),
});
