// What an entry sends besides its tree: calls, emitted events and log lines. The supervisor checks every cap again.
import { backend, type Reply } from "../backend";
import { takeDrawing } from "../canvas";

const MAX_IN_FLIGHT = 4;
const MAX_EMITS = 64;
const MAX_LOGS = 100;
const MAX_VALUE = 64 << 10;
const MAX_LINE = 2 << 10;
/** Four inputs and a tree must fit in one message. */
const MAX_INPUT = 128 << 10;
const MAX_MESSAGE = 1 << 20;

export interface Answer {
  id: number;
  value?: unknown;
  failure?: { code: string; message: string; hint: string };
}

interface Call {
  id: number;
  json: string;
  settle(answer: Answer): void;
}

const waiting: Call[] = [];
const inFlight = new Map<number, Call>();
let lastCall = 0;
const emits: string[] = [];
const logs: { level: string; text: string }[] = [];
let logged = 0;
/** What is not yet sent of the entry's drawing. */
let drawing = "";
let more = false;
const refused = new Set<string>();

// Both of these are native, where our TextEncoder is a loop in JavaScript.
const bytes = (text: string) => unescape(encodeURIComponent(text.toWellFormed())).length;

export function refuse(what: string): void {
  if (refused.size < 100) refused.add(what.slice(0, 300));
}

/** One line past the cap is sent, so that the supervisor records the loss. */
export function log(level: string, text: () => string): void {
  if (logged++ <= MAX_LOGS) logs.push({ level, text: text().slice(0, MAX_LINE) });
}

export function emit(name: unknown, data?: unknown): void {
  if (typeof name !== "string" || bytes(name) > 256) throw new TypeError("emit(name, data) takes a name of at most 256 bytes");
  const json = JSON.stringify(data) ?? "null";
  if (json.length > MAX_VALUE || bytes(json) > MAX_VALUE) refuse(`emit: the event "${name}" is past 64 KiB, and is dropped`);
  else if (emits.length >= MAX_EMITS) refuse("emit: events past 64 in one entry are dropped");
  else emits.push(`{"name":${JSON.stringify(name)},"data":${json}}`);
}

function call(flow: string, input: unknown): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const id = ++lastCall;
    const json = JSON.stringify({ id, flow, input });
    if (bytes(json) > MAX_INPUT) throw new RangeError(`The input of "${flow}" is past 128 KiB`);
    const settle = ({ value, failure }: Answer) => (failure ? reject(Object.assign(new Error(failure.message), failure)) : resolve(value));
    waiting.push({ id, json, settle });
  });
}

export function answer(reply: Answer): void {
  inFlight.get(reply.id)?.settle(reply);
  inFlight.delete(reply.id);
}

export function installBackend(): void {
  backend.aborts = true;
  backend.tool = call;
  backend.fetch = ({ body, ...request }) =>
    (call("fetch", body ? { ...request, body } : request) as Promise<Reply>).catch((error: Error) => {
      throw new TypeError(`Failed to fetch: ${error.message}`, { cause: error });
    });
}

/** Encodes an update, adding what is waiting to go. What doesn't fit of the emitted events and the drawing is left for the next message. */
export function seal(update: object): string {
  if (!more) drawing = takeDrawing();
  const calls = waiting.splice(0, MAX_IN_FLIGHT - inFlight.size);
  for (const started of calls) inFlight.set(started.id, started);
  const rest = JSON.stringify({ ...update, logs: logs.splice(0), refused: [...refused] });
  refused.clear();
  const head = `${rest.slice(0, -1)},"calls":[${calls.map((started) => started.json).join()}]`;
  // A character is three bytes at most.
  let room = MAX_MESSAGE - 3 * head.length - 200;
  const going: string[] = [];
  while (emits.length > 0 && (room -= bytes(emits[0])) > 0) going.push(emits.shift() as string);
  const piece = drawing.slice(0, Math.max(room, 0));
  drawing = drawing.slice(piece.length);
  more = emits.length + drawing.length > 0;
  return `${head},"emits":[${going.join()}],"draw":"${piece}","more":${more}}`;
}
