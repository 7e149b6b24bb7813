// Reports what the user does inside the component's box, and keeps it from going further.
import { type Box, ROOT, type WireEvent } from "../src/live/protocol";
import type { Fields } from "./fields";
import { Gestures } from "./gestures";
import { Keys } from "./keys";
import type { View } from "./view";

const reported = `click dblclick input change submit keydown keyup focusin focusout
  pointerdown pointerup pointermove pointerover pointerout pointercancel`.split(/\s+/);

// These are not reported, but would bubble out of a shadow tree.
const silenced = `auxclick contextmenu mousedown mouseup mousemove mouseover mouseout wheel keypress beforeinput
  touchstart touchmove touchend touchcancel compositionstart compositionupdate compositionend copy cut paste
  drag dragstart dragend dragenter dragleave dragover drop gotpointercapture lostpointercapture`.split(/\s+/);

// An edit carries the text before and after it, in a message of at most 1 MiB.
const MAX_FIELD_BYTES = 256 << 10;

export interface Wiring {
  host: HTMLElement;
  root: HTMLElement;
  /** The component's box, from whose corner positions count. */
  box: HTMLElement;
  view: View;
  fields: Fields;
  send(event: WireEvent): void;
  /** Tells the user why what they did had no effect. */
  tell(text: string): void;
  /** Offers a link that was clicked to the user. */
  offer(href: string): void;
}

export class Events {
  private seq = 0;
  /** The last event whose effects the page has. */
  acked = 0;
  private sentAt = 0;
  /** The latest pointer movement that is not yet sent, and the element that the guest thinks is hovered. */
  private move?: WireEvent;
  private hovered?: number;
  private resized = false;
  private rest?: number;
  private before?: string;
  readonly keys: Keys;
  /** The last event by which the user moved the focus, and whether the page is moving it now. */
  private userFocused = 0;
  private focusing = false;
  /** Where the component wanted the focus, before it had been given it. */
  private wantedFocus?: number;
  private readonly sizes = new ResizeObserver(() => {
    this.resized = true;
    this.whenIdle();
  });

  readonly gestures: Gestures;

  constructor(private readonly wiring: Wiring) {
    const { host, root, fields } = wiring;
    this.keys = new Keys(host, root, (event) => this.send(event), (event) => this.takeStrayKey(event));
    for (const edge of [root, host]) {
      for (const type of [...reported, ...silenced]) edge.addEventListener(type, (event) => this.contain(event));
      for (const type of reported) edge.addEventListener(type, (event) => this.report(event));
    }
    this.gestures = new Gestures(wiring, {
      send: (event) => this.send(event),
      whenIdle: () => this.whenIdle(),
      fieldsOf: (event) => this.plainFields(event),
      boxOf: (id) => this.boxOf(id),
    });
    root.addEventListener("beforeinput", ({ target }) => {
      const field = target as HTMLInputElement;
      this.before = field.selectionStart === null && field.type !== "email" ? undefined : field.value;
    });
    root.addEventListener("compositionstart", (event) => (fields.composing = event.target));
    root.addEventListener("compositionend", () => {
      fields.composing = null;
      fields.sync(this.acked);
    });
  }

  /** Follows the sizes of these elements, and of the component as a whole. */
  watch(ids: number[]): void {
    this.sizes.disconnect();
    this.sizes.observe(this.wiring.box);
    for (const id of [ROOT, ...ids]) {
      const element = this.wiring.view.element(id);
      if (element) this.sizes.observe(element);
    }
  }

  /** Notes how far the component has got, and shows its fields' state where that is safe. */
  acknowledge(ack = this.acked): void {
    if (ack > this.acked && ack === this.seq) {
      // Resting for twice as long as the answer took keeps a moving pointer inside the CPU share.
      clearTimeout(this.rest);
      this.rest = setTimeout(
        () => {
          this.rest = undefined;
          this.whenIdle();
        },
        Math.min(2 * (performance.now() - this.sentAt), 1000),
      );
    }
    this.acked = ack;
    this.wiring.fields.sync(ack);
  }

  /** Follows the component's move of the focus, if any, provided that the component `had` the focus. */
  focus(id: number | undefined, had: boolean): void {
    const { root, view, host } = this.wiring;
    if (!had) {
      if (id) this.send({ type: "focusrefused", target: (this.wantedFocus = id) });
      return;
    }
    // The component knows of its own move, and may have made another since. Only a user's move that it has yet to hear of needs undoing.
    this.focusing = this.userFocused <= this.acked;
    if (id) view.element(id)?.focus({ preventScroll: true });
    this.focusing = true;
    if (!host.shadowRoot?.activeElement) root.focus({ preventScroll: true });
    this.focusing = false;
  }

  /** A key pressed with nothing focused gives the component the focus. */
  private takeStrayKey(event: KeyboardEvent): void {
    const { root, view, host } = this.wiring;
    if (!host.isConnected || host.inert) return;
    view.element(this.wantedFocus ?? ROOT)?.focus({ preventScroll: true });
    if (!host.shadowRoot?.activeElement) root.focus({ preventScroll: true });
    this.wantedFocus = undefined;
    this.report(event, host.shadowRoot?.activeElement ?? root);
  }

  /** A browser drops an Enter while the form's button is disabled, which it may be only because the component is behind. */
  private submitIfBehind(field: Element, target: number): void {
    if (!(field instanceof HTMLInputElement)) return;
    const button = field.form?.querySelector("button:not([type=button i], [type=reset i]), input[type=submit i]");
    if (button?.matches(":disabled")) this.send({ type: "submit", target, key: "Enter", related: this.wiring.view.id(button) });
  }

  /** Takes back an edit that is too large to send. */
  private overfills(field: HTMLInputElement): boolean {
    const { value } = field;
    if (value.length < MAX_FIELD_BYTES / 6 || new Blob([JSON.stringify(value)]).size <= MAX_FIELD_BYTES) return false;
    field.value = this.before ?? "";
    this.wiring.tell("That is too much text: a field holds at most 256 KiB.");
    return true;
  }

  stop(): void {
    this.keys.stop();
    this.sizes.disconnect();
    clearTimeout(this.rest);
  }

  private contain(event: Event): void {
    event.stopPropagation();
    const link = (event.target as Element).closest("a[href]");
    const follows = event.type === "click" || event.type === "auxclick";
    // The guest resets a form itself, since it alone knows the defaults.
    const resets = event.type === "click" && (event.target as Element).closest("button[type=reset i], input[type=reset i]");
    if (event.type === "submit" || resets || (link && follows)) event.preventDefault();
    // A plain click is the guest's to offer, unless the component prevents it.
    if (link && event.type === "auxclick" && (event as MouseEvent).button === 1) this.wiring.offer(this.wiring.view.href(link));
  }

  private report(event: Event, element = event.target as Element): void {
    const target = this.wiring.view.id(element);
    if (target === undefined || event.type === "pointerover" || (this.focusing && event instanceof FocusEvent)) return;
    const wire: WireEvent = { type: event.type, target, ...this.plainFields(event) };
    if (event.type === "pointermove" || event.type === "pointerout") {
      if (event.type === "pointerout" && wire.related !== undefined) return;
      this.move = wire;
      return this.whenIdle();
    }
    const field = element as HTMLInputElement;
    const ticks = field.type === "checkbox" || field.type === "radio";
    // The guest fires a checkbox's input and change itself, if its click is not cancelled.
    const edits = event.type === "input" || event.type === "change";
    if (edits && (ticks || (event.type === "input" && this.overfills(field)))) return;
    if (edits || (ticks && event.type === "click")) Object.assign(wire, fieldState(field));
    if (event.type === "input") [wire.before, this.before] = [this.before, undefined];
    if (event instanceof MouseEvent) this.gestures.flush();
    if (event instanceof MouseEvent) this.sendMove();
    if (event instanceof MouseEvent) wire.boxes = this.boxOf(target);
    if (event instanceof KeyboardEvent) this.keys.note(event, wire, element, this.seq + 1);
    this.send(wire);
    if (event.type === "pointerdown") this.gestures.pressed(this.seq);
    if (event.type === "focusin") this.userFocused = this.seq;
    if (event.type === "keydown" && wire.key === "Enter" && !(event as KeyboardEvent).isComposing) this.submitIfBehind(element, target);
    if (wire.value !== undefined || wire.checked !== undefined) this.wiring.fields.edit(field, this.seq);
  }

  private plainFields(event: Event): Partial<WireEvent> {
    const { view, box } = this.wiring;
    if (event instanceof FocusEvent) return { related: view.id(event.relatedTarget) };
    if (event instanceof SubmitEvent) return { related: view.id(event.submitter) };
    if (!(event instanceof MouseEvent || event instanceof KeyboardEvent)) return {};
    const { altKey, ctrlKey, metaKey, shiftKey } = event;
    const held = { altKey, ctrlKey, metaKey, shiftKey };
    if (event instanceof KeyboardEvent) return { ...held, key: event.key, code: event.code, repeat: event.repeat, heard: this.acked };
    const corner = box.getBoundingClientRect();
    const { button, buttons, pointerType } = event as PointerEvent;
    const at = { x: event.clientX - corner.x, y: event.clientY - corner.y };
    return { ...held, ...at, button, buttons, pointerType, related: view.id(event.relatedTarget) };
  }

  /** Sends what can wait, and be merged, until the component has nothing else to do. */
  private whenIdle(): void {
    if (this.acked < this.seq || this.rest !== undefined) return;
    if (this.resized) this.send({ type: "resize", target: ROOT, boxes: this.boxOf(ROOT) });
    this.resized = false;
    this.gestures.flush();
    this.sendMove();
  }

  private sendMove(): void {
    const { move, hovered } = this;
    if (!move) return;
    this.move = undefined;
    const now = move.type === "pointerout" ? undefined : move.target;
    if (now !== hovered && hovered) this.send({ ...move, type: "pointerout", target: hovered, related: now });
    if (now !== hovered && now) this.send({ ...move, type: "pointerover", related: hovered, boxes: this.boxOf(now) });
    if (now) this.send({ ...move, boxes: this.boxOf(now) });
    this.hovered = now;
  }

  /** Where an event's target is, for its offsets. To the guest, the root is the window. */
  private boxOf(id: number): Box[] {
    const corner = this.wiring.box.getBoundingClientRect();
    const rect = id === ROOT ? corner : this.wiring.view.element(id)?.getBoundingClientRect();
    return rect ? [{ id, x: rect.x - corner.x, y: rect.y - corner.y, width: rect.width, height: rect.height }] : [];
  }

  private send(event: WireEvent): void {
    if (this.acked === this.seq) this.sentAt = performance.now();
    this.wiring.send({ ...event, seq: ++this.seq });
  }
}

function fieldState(field: HTMLInputElement | HTMLSelectElement): Partial<WireEvent> {
  if (field instanceof HTMLSelectElement) {
    return { value: field.value, values: field.multiple ? [...field.selectedOptions].map((option) => option.value) : undefined };
  }
  return field.type === "checkbox" || field.type === "radio" ? { checked: field.checked } : { value: field.value };
}
