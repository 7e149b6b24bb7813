// Members that hand-written pages use. Libraries choose their paths by some of them, so only a page gets them.
import { clock } from "./clock";
import { define, never, noop, noops } from "./define";

/** An animation that changes nothing, and finishes on time. */
class PageAnimation extends EventTarget {
  playState = "running";
  currentTime = 0;
  playbackRate = 1;
  ready = Promise.resolve(this);
  finished: Promise<PageAnimation>;
  #resolve: (animation: PageAnimation) => void;

  constructor(ms: number) {
    super();
    ({ promise: this.finished, resolve: this.#resolve } = Promise.withResolvers<PageAnimation>());
    if (Number.isFinite(ms)) setTimeout(() => this.playState === "running" && this.finish(), ms);
  }
  finish(): void {
    this.playState = "finished";
    this.#resolve(this);
    clock.post(() => this.dispatchEvent(new Event("finish")));
  }
  cancel(): void {
    this.playState = "idle";
  }
}
define(PageAnimation.prototype, noops("commitStyles pause persist play reverse updatePlaybackRate"));

/** A style sheet that is not loaded takes rules all the same. */
const sheetOf = (owner: Element) => (owner instanceof HTMLStyleElement ? owner : document.createElement("style")).sheet;

export function addPageMembers(): void {
  define(location, {
    get hash(): string {
      return Reflect.get(URL.prototype, "hash", location);
    },
    set hash(hash: string) {
      const oldURL = location.href;
      Reflect.set(URL.prototype, "hash", hash, location);
      const newURL = location.href;
      if (newURL !== oldURL) clock.post(() => dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL })));
    },
  });
  define(Element.prototype, {
    animate(_keyframes: unknown, options: number | EffectTiming = 0): PageAnimation {
      const { duration = 0, delay = 0, iterations = 1 } = typeof options === "number" ? { duration: options } : options;
      return new PageAnimation(delay + (Number(duration) || 0) * iterations);
    },
    // These wait for what a person would allow.
    requestFullscreen: never,
    requestPointerLock: never,
    ...noops("showPopover hidePopover togglePopover scrollIntoViewIfNeeded"),
  });
  define(document, {
    get styleSheets() {
      return [...document.querySelectorAll("style,link[rel=stylesheet]")].map(sheetOf);
    },
    exitFullscreen: never,
    exitPointerLock: noop,
    fullscreenEnabled: true,
    clear: noop,
    queryCommandState: () => false,
    queryCommandSupported: () => true,
    queryCommandValue: () => "",
    // With no layout, any point is on the body.
    elementFromPoint: () => document.body,
    elementsFromPoint: () => [document.body],
  });
  define(getSelection() as Selection, noops("collapse collapseToEnd empty removeRange selectAllChildren"));
}
