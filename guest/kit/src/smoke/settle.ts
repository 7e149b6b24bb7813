import { clock } from "../browser/clock";
import { loopEnded } from "./loop";

/** Work that pauses, at each yield, for promise jobs to run. */
export type Steps = Generator<void, void>;

/** How many timers fire on time in one stretch. Later ones wait as they do in a background tab, which bounds the renders. */
const promptTimers = 30;
const throttled = 1000;
const maxTimers = 2000;
/** What a browser makes nested timers wait. */
const clamped = 4;

/** Until this virtual time, no timer is throttled. */
export const pace = { promptUntil: -1 };

/** Runs the event loop for `ms` of virtual time, or until `done`. Animation frames grow further apart as it goes. */
export function* settle(ms: number, done: () => boolean = () => false): Steps {
  const until = clock.now + ms;
  let timers = 0;
  let frames = 0;
  yield;
  while (!done() && timers < maxTimers) {
    const prompt = clock.now <= pace.promptUntil;
    if (prompt) timers = Math.min(timers, promptTimers);
    clock.minDelay = timers < promptTimers ? 0 : prompt ? clamped : throttled;
    if (prompt) clock.delayed = false;
    clock.frameGap = Math.min(16 * 4 ** Math.max(frames - 1, 0), 2 * throttled);
    const kind = clock.runNext(until);
    if (kind !== "task") loopEnded();
    if (!kind) {
      clock.now = until;
      break;
    }
    if (kind === "timer") timers++;
    if (kind === "frame") frames++;
    yield;
  }
  clock.minDelay = 0;
  clock.delayed = false;
  clock.frameGap = 16;
}
