import { clock } from "../browser/clock";

/** Work that pauses, at each yield, for promise jobs to run. */
export type Steps = Generator<void, void>;

/** How many timers fire on time in one stretch. Later ones wait as they do in a background tab, which bounds the renders. */
const promptTimers = 30;
const throttled = 1000;
const maxTimers = 2000;

/** Runs the event loop for `ms` of virtual time, or until `done`. Animation frames grow further apart as it goes. */
export function* settle(ms: number, done: () => boolean = () => false): Steps {
  const until = clock.now + ms;
  let timers = 0;
  let frames = 0;
  yield;
  while (!done() && timers < maxTimers) {
    clock.minDelay = timers < promptTimers ? 0 : throttled;
    clock.frameGap = Math.min(16 * 4 ** Math.max(frames - 1, 0), 2 * throttled);
    const kind = clock.runNext(until);
    if (!kind) {
      clock.now = until;
      break;
    }
    if (kind === "timer") timers++;
    if (kind === "frame") frames++;
    yield;
  }
  clock.minDelay = 0;
  clock.frameGap = 16;
}
