// What needs a person's permission or a device. The prompt is never answered, and nothing is plugged in.
import { define, defineClasses, never, noop, noops } from "./define";
import { page } from "./page";

class Notice extends EventTarget {
  static permission = "default";
  static requestPermission = never;

  constructor(public title: string, options?: NotificationOptions) {
    super();
    Object.assign(this, options);
    page.inert("Notification");
  }
  close(): void {}
}

/** It records nothing, so no data ever comes. */
class Recorder extends EventTarget {
  static isTypeSupported = (type: string) => /^(audio|video)\/(webm|mp4)/.test(type);
  state = "inactive";

  start(): void {
    this.state = "recording";
  }
  stop(): void {
    this.state = "inactive";
  }
}

class Clip {
  types: string[];
  constructor(items: object) {
    this.types = Object.keys(items);
  }
}

class Timings {
  static supportedEntryTypes = [];
}
define(Timings.prototype, { ...noops("observe disconnect"), takeRecords: () => [] });

class Orientation extends Event {}
class Motion extends Event {}

defineClasses({
  Notification: Notice, MediaRecorder: Recorder, ClipboardItem: Clip, PerformanceObserver: Timings,
  DeviceOrientationEvent: Orientation, DeviceMotionEvent: Motion,
});

define(navigator, {
  share: never,
  canShare: () => true,
  getBattery: never,
  getGamepads: () => [null, null, null, null],
  requestMIDIAccess: never,
  wakeLock: { request: never },
  permissions: { query: async ({ name }: PermissionDescriptor) => Object.assign(new EventTarget(), { name, state: "prompt" }) },
  storage: { estimate: never, persist: never, persisted: async () => false, getDirectory: never },
  deviceMemory: 8,
  connection: Object.assign(new EventTarget(), { effectiveType: "4g", downlink: 10, rtt: 50, saveData: false }),
});
define(navigator.mediaDevices, { addEventListener: noop, removeEventListener: noop });

define(screen, { orientation: Object.assign(new EventTarget(), { type: "landscape-primary", angle: 0, lock: never, unlock: noop }) });
define(Element.prototype, { requestFullscreen: never, requestPointerLock: never });
define(document, { fullscreenEnabled: true, exitFullscreen: never, exitPointerLock: noop });
