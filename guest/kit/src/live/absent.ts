// What a smoke render lets pass without a word, and a person would wait for in vain. Each use is a violation.
import { define } from "../browser/define";
import { ownAPIs } from "../browser/lacks";
import { elementMembers } from "../browser/own";
import { page } from "../browser/page";
import { refuse } from "./outbox";

const report = (what: string) => refuse(`${what} does nothing in a live component`);

export function installAbsent(): void {
  const owners: [string, object, string][] = [
    ["window", globalThis, "print close"],
    ["location", location, "reload"],
    ["navigator", navigator, "share vibrate sendBeacon getBattery requestMIDIAccess"],
    ["clipboard", navigator.clipboard, "read readText"],
    ["geolocation", navigator.geolocation, "getCurrentPosition watchPosition"],
    ["mediaDevices", navigator.mediaDevices, "getUserMedia getDisplayMedia enumerateDevices"],
    ["wakeLock", navigator.wakeLock, "request"],
    ["Notification", Notification, "requestPermission"],
    ["element", Element.prototype, "requestFullscreen requestPointerLock"],
    ["element", elementMembers, "animate showPopover togglePopover"],
    ["media", HTMLMediaElement.prototype, "play"],
  ];
  for (const [label, owner, names] of owners) {
    for (const name of names.split(" ")) {
      const standIn = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
      define(owner, {
        [name](...args: unknown[]) {
          report(`${label}.${name}()`);
          return standIn.apply(this, args);
        },
      });
    }
  }
  for (const owner of ["Element", "HTMLElement"]) for (const name of Object.getOwnPropertyNames(elementMembers)) ownAPIs.set(`${owner}.${name}`, () => Reflect.get(elementMembers, name));
  const { inert } = page;
  page.inert = (what) => (report(what), inert(what));
}
