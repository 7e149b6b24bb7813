// The kit's main bundle, and the entries that finish its image once the other bundles are in.
import "./browser/index";
import { native } from "../../core/native";
import { clock } from "./browser/clock";
import { trapLacks, trapLibraries, type PlatformNames } from "./browser/lacks";
import { page } from "./browser/page";
import { seedRandom } from "./browser/repeatable";
import { finishWebGL } from "./browser/webgl";
import "./html/asmodules";
import "./live/index";
import { takeLibrarySheets } from "./live/styles";
import { resetScope, scope } from "./scope";
import { check } from "./smoke/finding";
import { begin, mount, smokeRoot } from "./smoke/index";
import { settle, type Steps } from "./smoke/settle";
import { Trial } from "./smoke/trial";
import "./userkit/index";

// A verdict needs the artifact's frame and React's, which may both lie under a library's.
Object.assign(Error, { stackTraceLimit: 40 });

const idle = { ...page };

function* trial(): Steps {
  yield* mount(Trial);
  const drawn = document.querySelector(".recharts-line path") !== null;
  smokeRoot().render(null);
  yield* settle(1000);
  const problem = check.finding?.message ?? [...check.warnings.keys()][0] ?? (drawn ? undefined : "the chart was not drawn");
  if (problem) throw new Error(`the trial render failed: ${problem}`);
  document.body.replaceChildren(document.getElementById("root") as Element);
}

Object.assign(native.entries, {
  /** Starts the trial render, which smokeStep advances. */
  kitTrial(platform: PlatformNames): void {
    takeLibrarySheets();
    finishWebGL(platform);
    trapLacks(platform);
    trapLibraries();
    resetScope();
    scope();
    begin(trial());
  },

  kitReady(): void {
    if (check.finding) throw new Error(`the trial render failed: ${check.finding.message}\n${check.finding.stack}`);
    check.phase = "load";
    Object.assign(page, idle);
    clock.restart();
    seedRandom(1);
  },
});
