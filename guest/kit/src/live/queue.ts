// The page's events wait here for their turn, in order. Edits that piled up behind a slow render are merged.
import { clock } from "../browser/clock";
import { handlersOf } from "../browser/events";
import { propsOf } from "../fiber";
import { dispatchEdit, isTextField, keyWasCancelled, rebase, replay, setFollowing } from "./events";
import type { Batch, WireEvent } from "./protocol";
import { elementOf } from "./tree";

/** A field whose edits take less than this gets each by itself, exactly as in a browser. */
const SLOW_MS = 10;
/** After this an entry starts nothing new, so that what piles up can't add up to its budget. */
const SLICE_MS = 50;

const queue: WireEvent[] = [];
/** Edits of one field that wait for a later one. */
let held: WireEvent[] = [];
/** Edits that were refused as one. They go before the queue. */
let retries: WireEvent[] = [];
const slow = new WeakSet<Element>();
/** The edit whose cost is being taken. */
let timed: { field: Element; since: number } | undefined;
/** Whether the last event was one after which a person would have paused, and until when timers then go first. */
let pausing = false;
let pausedUntil = -Infinity;
/** The scrolling keys that the component had no use for. */
const unused: number[] = [];

export function enqueue({ events, follow }: Batch): void {
  setFollowing(follow);
  queue.push(...events);
}

/** Does one thing: a task, a timer that is due by `due`, or in an entry for input one event. */
export function step(began: number, due: number, forInput: boolean): string | undefined {
  if (clock.runNext(-Infinity)) return "task";
  if (!forInput && due === -Infinity) return undefined;
  const now = clock.now;
  if (timed && now - timed.since >= SLOW_MS) slow.add(timed.field);
  if (pausing) pausedUntil = now + clock.minDelay;
  [timed, pausing] = [undefined, false];
  const spent = now - began > SLICE_MS;
  if (!forInput) return spent ? undefined : clock.runNext(due);
  const next: WireEvent | undefined = queue[0];
  if (spent) return undefined;
  if (retries.length > 0) {
    held = retries.splice(0, 1);
    return release();
  }
  if (held.length > 0 && !(next && passes(next, held[0].target))) return release();
  if (!next) return undefined;
  // A menu moves its focus, and listens for a press outside it, from timers of no delay, which a browser would run first.
  if ((next.type === "pointerdown" || (next.type === "keydown" && !types(next))) && clock.runNext(pausedUntil)) return "timer";
  take(queue.shift() as WireEvent);
  return "event";
}

/** For the update: the first event that is not yet dealt with, and the keys that the page is to scroll by. */
export function inputState(): { waiting?: number; unused?: number[] } {
  return { waiting: (retries[0] ?? held[0] ?? queue[0])?.seq, unused: unused.length > 0 ? unused.splice(0) : undefined };
}

function take(event: WireEvent): void {
  const field = elementOf(event.target);
  if (event.type === "input" && field && !(field instanceof HTMLSelectElement)) {
    if (keyWasCancelled()) return;
    held.push(event);
    if (!slow.has(field) || !editFollows(event.target)) release();
    return;
  }
  // A slider's arrow keys each end in a change, which the last one stands for.
  if (event.type === "change" && held.length > 0) return;
  if (supersededBy(event, queue[0])) return;
  replay(event);
  pausing ||= /^(click|pointerdown|pointerup)$/.test(event.type) || (event.type === "keydown" && !types(event));
  if (event.scrolls && event.seq && !keyWasCancelled() && !isGame()) unused.push(event.seq);
}

function supersededBy(event: WireEvent, next: WireEvent | undefined): boolean {
  // A key that is held down repeats no faster than the component can follow.
  return event.type === "keydown" && !!event.repeat && !!next?.repeat && next.code === event.code;
}

/** Few games cancel the keys that steer them. */
function isGame(): boolean {
  const listens = (target: EventTarget) => handlersOf(target).some(([type]) => type === "keydown");
  return [globalThis, document].some(listens) && document.querySelector("canvas") !== null;
}

const types = (event: WireEvent): boolean => event.key?.length === 1 && isTextField(elementOf(event.target));

function editFollows(target: number): boolean {
  for (const event of queue) {
    if (!passes(event, target)) return false;
    if (event.type === "input") return true;
  }
  return false;
}

/** Whether an event may reach the component before it has seen a field's earlier edits. */
function passes(event: WireEvent, target: number): boolean {
  const { type, key = "" } = event;
  if (/^(pointer(move|over|out)|resize)$/.test(type)) return true;
  if (event.target !== target) return false;
  if (type === "input" || type === "keyup") return true;
  const field = elementOf(target) as HTMLInputElement | undefined;
  if (field?.type === "range") return type === "change" || key.startsWith("Arrow");
  if (type !== "keydown" || event.ctrlKey || event.metaKey || !field) return false;
  if (key === "Shift" || /^[\p{L}\p{N}]$/u.test(key)) return true;
  // A field's own handler may act on its text at a comma, a space or a Backspace, as one for tags does.
  return (key.length === 1 || key === "Backspace" || key === "Delete") && !handlesKeys(field);
}

function handlesKeys(field: Element): boolean {
  const props = propsOf(field);
  return !!(props.onKeyDown ?? props.onKeyPress) || handlersOf(field).some(([type]) => type === "keydown" || type === "keypress");
}

/** Gives the held edits to the component as one. */
function release(): string {
  const edits = held;
  const field = elementOf(edits[0].target) as HTMLInputElement | undefined;
  held = [];
  if (!field) return "event";
  timed = { field, since: clock.now };
  const start = field.value;
  const value = edits.reduce((text, { before, value: after = "" }) => (before === undefined ? after : rebase(before, after, text)), start);
  dispatchEdit(field, value);
  // A field for digits refuses them all for one letter among them. It then gets them one by one.
  if (edits.length > 1 && value !== start && field.value === start && field.type !== "range") retries = edits;
  return "event";
}
