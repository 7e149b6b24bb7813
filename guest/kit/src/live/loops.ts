// What the marks of internal/worker/live/loops.go call, so that a stop can name the loop that was running.
import { native } from "../../../core/native";
import { define } from "../browser/define";

const LAPS = 200;

export function installLoopMarks(): void {
  define(globalThis, {
    __cellblockLaps: LAPS,
    __cellblockLap(line: number): void {
      Reflect.set(globalThis, "__cellblockLaps", LAPS);
      native.host("loop", `${line}`);
    },
  });
}
