// The marks, measures and navigation entry of `performance`.
import { define } from "./define";
import { gaveArtifactMadeUp } from "./madeup";

interface Entry {
  name: string;
  entryType: string;
  startTime: number;
  duration: number;
}

const phases = "fetchStart domainLookupStart domainLookupEnd connectStart connectEnd requestStart responseStart responseEnd domInteractive " +
  "domContentLoadedEventStart domContentLoadedEventEnd domComplete loadEventStart loadEventEnd";
const navigation = { name: "http://localhost/", entryType: "navigation", type: "navigate", startTime: 0, duration: 14, transferSize: 0 };

let entries: Entry[] = [{ ...navigation, ...Object.fromEntries(phases.split(" ").map((name, i) => [name, i + 1])) }];

const add = (entry: Entry) => (entries.push(entry), entry);
const timeOf = (mark: unknown) => entries.findLast(({ name }) => name === mark)?.startTime;
const clear = (type: string) => (name?: string) => void (entries = entries.filter((entry) => entry.entryType !== type || (name !== undefined && entry.name !== name)));

define(performance, {
  mark: (name: string) => add({ name, entryType: "mark", startTime: performance.now(), duration: 0 }),
  measure(name: string, start?: unknown, end?: unknown) {
    const startTime = timeOf(start) ?? 0;
    return add({ name, entryType: "measure", startTime, duration: (timeOf(end) ?? performance.now()) - startTime });
  },
  clearMarks: clear("mark"),
  clearMeasures: clear("measure"),
  getEntries: () => [...entries],
  getEntriesByName: (name: string) => entries.filter((entry) => entry.name === name),
  getEntriesByType(type: string) {
    if (type === "paint" || type === "resource") gaveArtifactMadeUp(`the timings of the type "${type}", of which there are none here`);
    return entries.filter((entry) => entry.entryType === type);
  },
});
