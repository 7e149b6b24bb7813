// Keys: those pressed with nothing focused, those that scroll, and those that come up out of sight.
import { ROOT, type WireEvent } from "../src/live/protocol";

const LINE = 40;
const MAX_HELD_BACK = 256;

/** Each key's way across and down, in lines or in pages. */
const scrolling = new Map<string, { x?: number; y?: number; pages?: boolean }>([
  ["ArrowLeft", { x: -1 }],
  ["ArrowRight", { x: 1 }],
  ["ArrowUp", { y: -1 }],
  ["ArrowDown", { y: 1 }],
  ["PageUp", { y: -1, pages: true }],
  ["PageDown", { y: 1, pages: true }],
  [" ", { y: 1, pages: true }],
  ["Home", { y: -1e6, pages: true }],
  ["End", { y: 1e6, pages: true }],
]);

export class Keys {
  private readonly down = new Map<string, WireEvent>();
  /** Scrolling that waits to hear whether the component wanted the key, by the event's number. */
  private readonly heldBack = new Map<number, () => void>();
  private readonly listening = new AbortController();
  /** What the user last pressed, from which keys scroll when it can't have the focus. */
  private pressed?: Element;

  /** `stray` takes a key that was pressed while nothing had the focus. */
  constructor(
    private readonly host: HTMLElement,
    private readonly root: HTMLElement,
    private readonly send: (event: WireEvent) => void,
    stray: (event: KeyboardEvent) => void,
  ) {
    const { signal } = this.listening;
    root.addEventListener("pointerdown", ({ target }) => (this.pressed = target as Element));
    // Space scrolls at its keypress, which some input methods send whatever became of the keydown.
    root.addEventListener("keypress", (event) => event.key === " " && !usesKey(event.target as Element, " ") && event.preventDefault());
    document.addEventListener("keydown", (event) => event.target === document.body && event.key !== "Tab" && stray(event), { signal });
    // Those that come up inside the component stop at its box.
    document.addEventListener("keyup", ({ code }) => this.release([code]), { signal });
    addEventListener("blur", () => this.release([...this.down.keys()]), { signal });
  }

  /** Notes a key that is about to be sent as event `seq`. */
  note(event: KeyboardEvent, wire: WireEvent, target: Element, seq: number): void {
    if (event.type === "keyup") {
      this.down.delete(event.code);
      // A Mac reports no key that came up while Command was down.
      if (event.key === "Meta") queueMicrotask(() => this.release([...this.down.keys()]));
      return;
    }
    this.down.set(event.code, { type: "keyup", target: ROOT, key: event.key, code: event.code });
    const way = scrolling.get(event.key);
    if (!way || event.altKey || event.ctrlKey || event.metaKey || usesKey(target, event.key)) return;
    event.preventDefault();
    wire.scrolls = true;
    const from = target === this.root && this.pressed?.isConnected ? this.pressed : target;
    const { x = 0, y = 0, pages = false } = way;
    this.heldBack.set(seq, () => this.scroll(from, x, event.key === " " && event.shiftKey ? -y : y, pages));
    if (this.heldBack.size > MAX_HELD_BACK) this.heldBack.delete(this.heldBack.keys().next().value as number);
  }

  /** Scrolls by the keys that the component had no use for. */
  unused(seqs: number[]): void {
    for (const seq of seqs) {
      this.heldBack.get(seq)?.();
      this.heldBack.delete(seq);
    }
  }

  stop(): void {
    this.listening.abort();
  }

  private release(codes: string[]): void {
    for (const code of codes) {
      const up = this.down.get(code);
      this.down.delete(code);
      if (up) this.send(up);
    }
  }

  /** Moves the nearest element that can go that way, and nothing outside the component. */
  private scroll(from: Element, x: number, y: number, pages: boolean): void {
    const path: Element[] = [];
    for (let at: Element | null = from; at; at = at.parentElement) path.push(at);
    for (const at of [...path, this.host]) {
      if (!/auto|scroll/.test(getComputedStyle(at)[x ? "overflowX" : "overflowY"])) continue;
      const { scrollLeft, scrollTop } = at;
      at.scrollBy({ left: x * LINE, top: y * (pages ? at.clientHeight * 0.875 : LINE), behavior: "instant" });
      if (at.scrollLeft !== scrollLeft || at.scrollTop !== scrollTop) return;
    }
  }
}

/** Whether the browser does something other than scroll with this key, on this element. */
function usesKey(target: Element, key: string): boolean {
  if ((target as HTMLElement).isContentEditable) return true;
  if (target.matches("button, summary, input:is([type=checkbox], [type=button], [type=submit], [type=reset])")) return key === " ";
  return target.matches("input, textarea, select");
}
