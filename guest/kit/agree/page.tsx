// Runs an artifact in a real browser, for bench/agree. It has the kit's modules, scope, tools and providers, and none
// of the check's DOM, clock or judgement.
import "../src/modules";
import "../src/heavy";
import "../src/optional/index";
import "@tailwindcss/browser";
import { createRoot } from "react-dom/client";
import { LoadError } from "../src/fault";
import { loadArtifact, noComponent } from "../src/load";
import { takeProgram } from "../src/program";
import { Providers } from "../src/providers";
import { looksWrong, useEverything } from "./script";

let verdict = { status: "ok", message: "", finding: "" };

function report(error: unknown): void {
  if (verdict.status !== "ok") return;
  verdict = { status: error instanceof LoadError && error.blame === "kit" ? "inconclusive" : "failed", message: String(error), finding: "" };
}

// An event with no error is the browser's own notice, such as that of a busy ResizeObserver.
addEventListener("error", (event) => event.error != null && report(event.error));
addEventListener("unhandledrejection", (event) => report(event.reason));
addEventListener("submit", (event) => event.preventDefault());

// React only logs a loop of passive effects.
console.error = (first: unknown) => /^Maximum update depth exceeded/.test(String(first)) && report(first);
Object.assign(window, { fetch: () => new Promise(() => {}), alert() {}, confirm: () => true, prompt: () => null, print() {} });

/** Waits for time and for frames, since a busy machine can let the one pass without the other. */
async function pause(ms: number): Promise<void> {
  for (let left = ms; left > 0 && verdict.status === "ok"; left -= 100) {
    await Promise.all([new Promise((resolve) => setTimeout(resolve, 100)), new Promise(requestAnimationFrame)]);
  }
}

async function run(waitMs: number, click: boolean): Promise<void> {
  localStorage.clear();
  sessionStorage.clear();
  const Artifact = await loadArtifact(takeProgram(), () => {});
  const container = document.getElementById("root") as HTMLElement;
  if (!Object.keys(container).some((key) => key.startsWith("__reactContainer$"))) {
    if (!Artifact) throw noComponent();
    createRoot(container, { onUncaughtError: report }).render(
      <Providers>
        <Artifact />
      </Providers>,
    );
  }
  await pause(waitMs);
  const after = async (ms = 100) => {
    await pause(ms);
    verdict.finding ||= looksWrong() ?? "";
    return verdict.status === "ok";
  };
  if (!(await after(0)) || !click) return;
  await useEverything(after);
  // What a step set going with a timer may bring new controls.
  if (await after(700)) await useEverything(after);
}

Object.assign(window, {
  judge: (waitMs: number, click: boolean) => run(waitMs, click).catch(report).then(() => verdict),
});
