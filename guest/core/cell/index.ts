// The cell realm. It runs in the private context, so nothing that a cell does to its built-ins reaches this code.
import { native } from "../native";
import type { Host } from "../standard/host";
import { bindings } from "./bindings";
import { deliver, forgetCalls } from "./calls";
import { beginPrints, endLine, makeConsole, show, write } from "./console";
import { closeCtx, ctx, forgetFlows, forgetInput } from "./ctx";
import { forgetChance, giveChance, giveClock, giveProxy, giveRandom, removeNondeterminism, runRandom, seedRandom } from "./determinism";
import { digest } from "./digest";
import { features } from "./features";
import { heaviest } from "./heaviest";
import { giveModules } from "./modules";
import { keepNames, reserve } from "./names";
import { ownValue } from "./realm";
import { conclude, expectExports, forgetEnd, markEnds } from "./result";
import { details } from "./thrown";
import { fire, forgetTimers, giveTime, performance, restartTimers, timers } from "./time";
import { callFlow, giveTools } from "./tools";
import { offerValue, withBuffers } from "./values";

removeNondeterminism();
reserve("ctx", ctx);
const console = makeConsole();
reserve("console", console);

const host: Host = { timers: timers as Host["timers"], callFlow, hasFlow: (flow) => native.host("hasFlow", flow) !== undefined, write, endLine };
Object.assign(native.entries.host, host);

/** Switches on what the run's profile has, before its first cell. */
function enable(given: Partial<typeof features>): void {
  Object.assign(features, given);
  if (features.shapes) markEnds();
  if (features.tools) giveTools();
  if (features.time) giveTime();
  if (features.chance) {
    giveChance();
    native.entries.giveCrypto();
  }
  if (features.globals) {
    giveProxy();
    native.entries.giveGlobals();
  }
  if (features.libraries) giveModules();
  if (features.looseValues) native.entries.giveBigIntJSON();
}

Object.assign(native.entries, {
  enable,
  conclude,
  expectExports,
  fire,
  forgetInput,
  giveClock,
  giveRandom,
  seedRandom,
  // For guest/libraries/scope.ts.
  runGlobals: { ...timers, performance, console },
  runRandom,
  restartTimers,
  begin(printChars: number) {
    closeCtx();
    beginPrints(printChars);
  },
  deliver,
  deliverBytes: (result: unknown, index: number) => deliver(withBuffers(result), index, false),
  show,
  details,
  heaviest,
  digest,
  /** The engine wraps an async script's last expression as {value}. */
  last(completion: object) {
    const value = ownValue(completion, "value");
    if (value === undefined) return undefined;
    if (features.shapes) offerValue(value);
    return show(value);
  },
  finish() {
    endLine();
    forgetCalls();
    forgetFlows();
    if (features.shapes) forgetEnd();
    if (features.time) forgetTimers();
    if (features.chance) forgetChance();
    return keepNames() ? bindings() : undefined;
  },
});
