// Date, performance, Math.random and crypto, which follow the page's clock and seed rather than the machine's.
import { clock } from "./clock";
import { define } from "./define";
import { laxDate } from "./laxdate";

let state = 0;

/** Restarts Math.random and crypto from a 32-bit seed. */
export function seedRandom(seed: number): void {
  state = seed | 0;
}

// A Weyl sequence through an integer hash: small, quick, and good enough for sample data.
function random(): number {
  let bits = (state = (state + 0x9e3779b9) | 0);
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

/** The last text that the engine could not read as a date, though a browser's laxer parser might. */
export const dates = { unread: undefined as string | undefined };

const EngineDate = Date;
const now = () => Math.floor(clock.origin + clock.now);

function parse(text: unknown): number {
  const time = EngineDate.parse(text as string);
  // Browsers refuse a text with no digit too, and a numeric date with a field out of range.
  if (Number.isNaN(time) && /\d/.test(String(text)) && !/^\d{4}-\d\d-\d\d$|^\d\d\/\d\d\/\d{4}$/.test(String(text))) {
    const lax = laxDate(String(text));
    if (lax !== undefined) return lax;
    dates.unread = String(text);
  }
  return time;
}

function PageDate(...args: unknown[]): unknown {
  if (!new.target) return new EngineDate(now()).toString();
  if (args.length === 0) args = [now()];
  else if (args.length === 1 && typeof args[0] === "string") args = [parse(args[0])];
  return Reflect.construct(EngineDate, args, new.target);
}
Object.defineProperty(PageDate, "name", { value: "Date" });
PageDate.prototype = EngineDate.prototype;
define(PageDate, { now, parse, UTC: EngineDate.UTC });
define(EngineDate.prototype, { constructor: PageDate });
define(Math, { random });

const hex = () => Math.floor(random() * 16).toString(16);

define(globalThis, {
  Date: PageDate,
  performance: {
    now: () => clock.now,
    get timeOrigin() {
      return clock.origin;
    },
  },
  crypto: {
    randomUUID: () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, hex),
    getRandomValues(array: ArrayBufferView) {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (let i = 0; i < bytes.length; i++) bytes[i] = random() * 256;
      return array;
    },
  },
});
