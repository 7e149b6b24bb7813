// The event loop. Nothing runs by itself: a driver takes one task at a time, and drains promise jobs in between.
import { define } from "./define";
import { guarded } from "./page";

interface Timer {
  due: number;
  /** The period of an interval. */
  every?: number;
  run(): void;
}

const start = Date.UTC(2025, 0, 15, 12);
const timers = new Map<number, Timer>();
const frames = new Map<number, (time: number) => void>();
const tasks: (() => void)[] = [];
let lastId = 0;
let frameDue = Infinity;

export const clock = {
  /** Milliseconds since the page opened, as performance.now() gives them. */
  now: 0,
  /** When the page opened, as Date gives it. */
  origin: start,
  /** The least delay of a timer. */
  minDelay: 0,
  /** Set when `minDelay` holds a timer back. */
  delayed: false,
  /** The time from a request for an animation frame to that frame. */
  frameGap: 16,
  /** How many timers may be pending. Setting one more throws. */
  maxTimers: Infinity,

  /** Queues a task that runs before any timer. */
  post(task: () => void): void {
    tasks.push(task);
  },

  /** Whether a posted task waits, which is no timer and no frame. */
  hasTask: () => tasks.length > 0,

  /** When the next task is due: `now` or earlier if one is ready, and Infinity if there is none. */
  nextDue(): number {
    return tasks.length > 0 ? clock.now : Math.min(frameDue, earliest()?.[1].due ?? Infinity);
  },

  /** Runs the first task due by `until`, moving the clock up to it, and says which kind it was. */
  runNext(until: number): "task" | "timer" | "frame" | undefined {
    const task = tasks.shift();
    if (task) {
      guarded(task);
      return "task";
    }
    const next = earliest();
    const due = Math.min(frameDue, next?.[1].due ?? Infinity);
    if (due > until || due === Infinity) return undefined;
    clock.now = Math.max(clock.now, due);
    if (!next || frameDue < next[1].due) {
      runFrame();
      return "frame";
    }
    const [id, timer] = next;
    if (timer.every === undefined) timers.delete(id);
    else timer.due = dueAfter(Math.max(timer.every, 1));
    guarded(timer.run);
    return "timer";
  },

  /** Forgets pending timers, and makes now the moment that Date began at. performance.now() can't go back: libraries keep it. */
  restart(): void {
    timers.clear();
    clock.origin = start - clock.now;
  },
};

function dueAfter(ms: number): number {
  if (ms < clock.minDelay) clock.delayed = true;
  return clock.now + Math.max(ms, clock.minDelay);
}

function earliest(): [number, Timer] | undefined {
  let first: [number, Timer] | undefined;
  for (const entry of timers) {
    if (!first || entry[1].due < first[1].due) first = entry;
  }
  return first;
}

function runFrame(): void {
  frameDue = Infinity;
  for (const [id, callback] of [...frames]) {
    if (frames.delete(id)) guarded(() => callback(clock.now));
  }
}

function setTimer(handler: unknown, delay: unknown, args: unknown[], repeats: boolean): number {
  if (timers.size >= clock.maxTimers) throw new RangeError(`At most ${clock.maxTimers} timers may be pending`);
  const ms = Math.max(Number(delay) | 0, 0);
  timers.set(++lastId, {
    due: dueAfter(ms),
    every: repeats ? ms : undefined,
    run: () => typeof handler === "function" && handler(...args),
  });
  return lastId;
}

const clearTimer = (id: unknown): void => void timers.delete(Number(id));

define(globalThis, {
  setTimeout: (handler: unknown, delay?: unknown, ...args: unknown[]) => setTimer(handler, delay, args, false),
  setInterval: (handler: unknown, delay?: unknown, ...args: unknown[]) => setTimer(handler, delay, args, true),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  requestIdleCallback: (handler: unknown) => setTimer(handler, 1, [{ didTimeout: false, timeRemaining: () => 0 }], false),
  cancelIdleCallback: clearTimer,
  requestAnimationFrame(callback: (time: number) => void): number {
    frames.set(++lastId, callback);
    frameDue = Math.min(frameDue, clock.now + clock.frameGap);
    return lastId;
  },
  cancelAnimationFrame(id: number): void {
    frames.delete(id);
    if (frames.size === 0) frameDue = Infinity;
  },
  queueMicrotask: (callback: () => void): void => void Promise.resolve().then(() => guarded(callback)),
});
