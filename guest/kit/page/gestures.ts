// Reports scrolling, the wheel, touches, drags and the context menu. What comes in streams is merged while the component is busy.
import { type Box, type Claims, type Finger, type Gesture, ROOT, type WireEvent } from "../src/live/protocol";
import type { Wiring } from "./events";

const MAX_TOUCHES = 10;
/** Marks a drag as this page's own. It carries nothing else. */
const OURS = `application/x-cellblock-${Math.random().toString(36).slice(2)}`;

export interface Outlet {
  send(event: WireEvent): void;
  /** Asks for a `flush` as soon as the component has nothing else to do. */
  whenIdle(): void;
  /** A mouse event's plain fields. */
  fieldsOf(event: Event): Partial<WireEvent>;
  boxOf(id: number): Box[];
}

export class Gestures {
  private claims: Claims = { contextmenu: 0, wheel: 0, touchmove: 0, press: 0 };
  /** The last press's number, and whether it has begun to select text. */
  private press = { seq: -1, selects: false };
  /** The latest of each stream that is not yet sent, by its type and, but for a drag, its target. */
  private readonly waiting = new Map<string, WireEvent>();

  constructor(
    private readonly wiring: Wiring,
    private readonly outlet: Outlet,
  ) {
    // Scroll and toggle events neither bubble nor leave a shadow tree.
    for (const edge of [wiring.root, wiring.host]) {
      const on = <Type extends keyof HTMLElementEventMap>(types: Type[], listener: (event: HTMLElementEventMap[Type]) => void) => {
        for (const type of types) edge.addEventListener(type, listener, { passive: false, capture: type === "scroll" || type === "toggle" });
      };
      on(["scroll"], (event) => this.scroll(event));
      on(["selectstart"], () => (this.press.selects = true));
      on(["pointermove", "pointerup"], () => this.unselect());
      on(["toggle"], (event) => this.toggle(event));
      on(["wheel"], (event) => this.wheel(event));
      on(["contextmenu"], (event) => this.menu(event));
      on(["touchstart", "touchmove", "touchend", "touchcancel"], (event) => this.touch(event));
      on(["dragstart", "dragenter", "dragover", "dragleave", "drop", "dragend"], (event) => this.drag(event));
    }
  }

  claim(claims: Claims): void {
    this.claims = claims;
    this.unselect();
  }

  pressed(seq: number): void {
    this.press = { seq, selects: false };
  }

  /** The browser began to select before it could hear that the press was the component's. */
  private unselect(): void {
    const { seq, selects } = this.press;
    if (selects && seq === this.claims.press && !this.wiring.host.shadowRoot?.activeElement?.matches(":read-write")) getSelection()?.removeAllRanges();
  }

  flush(): void {
    const events = [...this.waiting.values()];
    this.waiting.clear();
    for (const event of events) this.outlet.send({ ...event, boxes: this.outlet.boxOf(event.target) });
  }

  private describe(event: Event, gesture: Gesture = {}): WireEvent {
    return { ...this.outlet.fieldsOf(event), type: event.type, target: this.wiring.view.id(event.target) ?? ROOT, gesture };
  }

  private later(event: WireEvent, key = `${event.type} ${event.target}`): void {
    this.waiting.set(key, event);
    this.outlet.whenIdle();
  }

  private now(event: WireEvent): void {
    this.waiting.set("now", event);
    this.flush();
  }

  private preventIfClaimed(event: Event, type: keyof Claims): void {
    const claim = this.claims[type];
    if (event.cancelable && (claim === ROOT || this.wiring.view.element(claim)?.contains(event.target as Node))) event.preventDefault();
  }

  private scroll(event: Event): void {
    const { scrollLeft: left, scrollTop: top, scrollWidth: width, scrollHeight: height } = event.target as Element;
    // A text field scrolls as it is typed in, which would come between its edits.
    if (!(event.target instanceof HTMLInputElement)) this.later(this.describe(event, { scrolled: { left, top, width, height } }));
  }

  /** The component's own changes are not sent back, since a late one would undo the next. */
  private toggle(event: Event): void {
    const details = event.target as HTMLDetailsElement;
    if (details.open !== this.wiring.view.wasGiven(details, "open")) this.now(this.describe(event, { open: details.open }));
  }

  private wheel(event: WheelEvent): void {
    this.preventIfClaimed(event, "wheel");
    const { deltaX = 0, deltaY = 0 } = this.waiting.get("wheel")?.gesture ?? {};
    this.later(this.describe(event, { deltaX: deltaX + event.deltaX, deltaY: deltaY + event.deltaY, deltaMode: event.deltaMode }), "wheel");
  }

  private menu(event: MouseEvent): void {
    // With Shift the browser's own menu always opens, as in Firefox.
    if (event.shiftKey) return;
    this.preventIfClaimed(event, "contextmenu");
    this.now(this.describe(event));
  }

  private touch(event: TouchEvent): void {
    const corner = this.wiring.box.getBoundingClientRect();
    const fingers = (list: TouchList): Finger[] =>
      [...list].slice(0, MAX_TOUCHES).flatMap(({ identifier, target, clientX, clientY }) => {
        const id = this.wiring.view.id(target);
        return id === undefined ? [] : [{ id: identifier | 0, target: id, x: clientX - corner.x, y: clientY - corner.y }];
      });
    const wire = this.describe(event, { touches: fingers(event.touches), changed: fingers(event.changedTouches) });
    if (event.type !== "touchmove") return this.now(wire);
    this.preventIfClaimed(event, "touchmove");
    this.later(wire);
  }

  private drag(event: DragEvent): void {
    const { type, target, dataTransfer } = event;
    if (!dataTransfer) return;
    if (type === "dragstart" && target instanceof HTMLElement && target.draggable) {
      // A link's own data would be this page's URL, which holds the token.
      dataTransfer.clearData();
      dataTransfer.setData(OURS, "1");
      dataTransfer.effectAllowed = "move";
    }
    const ours = dataTransfer.types.includes(OURS);
    // Text that the person drops in a field is theirs to give, and comes as an edit.
    if (!ours && !dataTransfer.types.includes("Files") && (target as Element).matches?.(":read-write")) return;
    // Otherwise there would be no drop, and the browser would open a file in place of this page.
    if (type === "dragenter" || type === "dragover" || type === "drop") event.preventDefault();
    const wire = this.describe(event);
    if (type === "dragend") {
      this.now({ ...wire, target: ROOT });
    } else if (!ours) {
      if (type === "drop") this.now({ ...wire, target: ROOT, gesture: { outside: true } });
    } else if (type === "dragstart") {
      this.now(wire);
    } else if (type !== "dragleave") {
      this.later({ ...wire, type: "dragover" }, "drag");
      if (type === "drop") this.now(wire);
    } else if (wire.related === undefined) {
      this.later({ ...wire, target: ROOT }, "drag");
    }
  }
}
