// React reports a chain of effects at every 50th update and lets it go on, so only one that does not end is a fault.
import { check, findingOf, warn, type Finding, type Note } from "./finding";

/** About 1,000 updates in a row. */
const maxReports = 20;

let reports = 0;
let first: Finding | undefined;

export function loopReported(note: Note): void {
  first ??= findingOf("failed", note);
  if (++reports >= maxReports) check.finding ??= first;
}

/** Says that React has no more work queued. */
export function loopEnded(): void {
  if (first) warn(`A long chain of updates ended, after React had reported it: ${first.message}`, first.line);
  first = undefined;
  reports = 0;
}

/** The finding for a reported loop that is still running. */
export const runningLoop = () => first;
