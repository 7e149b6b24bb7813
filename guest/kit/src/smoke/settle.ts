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

export const pace = {
  /** Until this virtual time, no timer is throttled. */
  promptUntil: -1,
  /** Whether the worker shares out the real time, and whether the check has come far enough to end well if that is up. */
  timed: false,
  mayRest: false,
  /** The worker is being asked whether there is time to go on. */
  resting: false,
  /** Whether timers fired all through the last stretch, as a game's do. */
  restless: false,
  /** How many animation frames come on time in one stretch, and whether a fault after a late one is checked again. */
  promptFrames: 1,
  doubtsLateFrames: false,
};

/** Marks a place where the check may end for want of time. */
export function* rest(): Steps {
  pace.resting = pace.mayRest;
  if (pace.resting) yield;
}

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
    if (prompt && pace.doubtsLateFrames) frames = 0;
    clock.frameGap = Math.min(16 * 4 ** Math.max(frames - pace.promptFrames, 0), 2 * throttled);
    // React's tasks are due at once, so a chain of updates that never ends gets no rest.
    if (pace.mayRest && !clock.hasTask() && clock.nextDue() <= until) yield* rest();
    const kind = clock.runNext(until);
    if (kind !== "task") loopEnded();
    if (!kind) {
      clock.now = until;
      break;
    }
    if (kind === "timer") timers++;
    if (kind === "frame" && ++frames > pace.promptFrames + 1) clock.delayed ||= pace.doubtsLateFrames;
    yield;
  }
  if (ms > 200) pace.restless = timers >= Math.min(promptTimers, Math.floor(ms / 200));
  clock.minDelay = 0;
  clock.delayed = false;
  clock.frameGap = 16;
}
