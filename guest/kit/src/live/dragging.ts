// Drag and drop within the component. What is dragged never leaves the worker, and nothing comes in.
import { define, noop } from "../browser/define";
import { refuse } from "./outbox";
import type { WireEvent } from "./protocol";

const formatOf = (format: string) => String(format).toLowerCase().replace(/^text$/, "text/plain").replace(/^url$/, "text/uri-list");

class Transfer {
  #data = new Map<string, string>();
  dropEffect = "none";
  effectAllowed = "uninitialized";
  files = [];
  setDragImage = noop;

  get types(): string[] {
    return [...this.#data.keys()];
  }
  get items() {
    return [...this.#data].map(([type, text]) => ({ kind: "string", type, getAsFile: () => null, getAsString: (take: (text: string) => void) => take(text) }));
  }
  getData(format: string): string {
    return this.#data.get(formatOf(format)) ?? "";
  }
  setData(format: string, text: unknown): void {
    this.#data.set(formatOf(format), String(text));
  }
  clearData(format?: string): void {
    if (format === undefined) this.#data.clear();
    else this.#data.delete(formatOf(format));
  }
}

/** The drag under way: the element that it is over, and whether that would take a drop. */
let drag: { source: Element; data: Transfer; over?: Element; accepted: boolean; dropped: boolean } | undefined;

export function installDragging(): void {
  define(globalThis, { DataTransfer: Transfer });
  define(HTMLElement.prototype, {
    get draggable(): boolean {
      return this.getAttribute("draggable") === "true";
    },
    set draggable(on: unknown) {
      this.setAttribute("draggable", String(!!on));
    },
  });
}

/** The browser can't wait to hear who takes a drop, so it always sends one, and the rule is applied here. */
export function replayDrag(target: Element | undefined, { type, gesture }: WireEvent, fields: MouseEventInit): void {
  if (gesture?.outside) return refuse("drop: files and text from outside the component are not passed on");
  if (type === "dragstart") drag = target && { source: target, data: new Transfer(), accepted: false, dropped: false };
  if (!drag) return;
  const { source, data, over } = drag;
  const fire = (on: Element | undefined, kind: string, relatedTarget: Element | null = null) =>
    on?.dispatchEvent(new DragEvent(kind, { ...fields, relatedTarget, dataTransfer: data as unknown as DataTransfer })) ?? true;
  if (type === "dragstart") {
    if (!fire(source, type)) drag = undefined;
  } else if (type === "dragover") {
    fire(source, "drag");
    if (target !== over) {
      fire(target, "dragenter", over);
      fire(over, "dragleave", target);
    }
    data.dropEffect = /^(copy|link)/.exec(data.effectAllowed)?.[0] ?? "move";
    Object.assign(drag, { over: target, accepted: !fire(target, type) && data.dropEffect !== "none" });
  } else if (type === "dragend") {
    fire(over, "dragleave");
    if (!drag.dropped) data.dropEffect = "none";
    fire(source, type);
    drag = undefined;
  } else {
    drag.dropped = type === "drop" && drag.accepted;
    fire(over, drag.dropped ? "drop" : "dragleave");
    Object.assign(drag, { over: undefined, accepted: false });
  }
}
