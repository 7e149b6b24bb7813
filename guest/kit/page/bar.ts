// The page's own bar, where a component's dialogs, copies, downloads and links wait for the person's say. All is shown as text.
import type { Answer, Offer } from "../src/live/protocol";

/** A button that has just appeared under the pointer takes no click for this long. */
const SETTLE_MS = 500;
const MAX_DOWNLOADS = 8;

const part = (id: string) => document.getElementById(id) as HTMLElement;

function make<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, fields: Partial<HTMLElementTagNameMap[Tag]>): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), fields);
}

export function offerLink(href: string): void {
  if (href.startsWith("#")) return;
  const link = part("link") as HTMLAnchorElement;
  link.href = href;
  // As the browser reads it, so that a look-alike host shows as what it is.
  link.textContent = `Open ${link.href}`;
}

/** The clipboard API is absent from a page on plain HTTP, and refused in most frames. */
function copy(text: string): void {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill, true);
  if (!copied) throw new Error("The browser refused to copy. Select the text, and copy it yourself.");
}

function save(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class Bar {
  /** The rows that are shown, by what they offer. A newer offer of the same replaces the older. */
  private readonly rows = new Map<string, HTMLElement>();
  private settling?: number;

  constructor(
    private readonly host: HTMLElement,
    private readonly answer: (answer: Answer) => void,
    private readonly refuse: (what: string) => void,
  ) {
    part("offers").replaceChildren();
  }

  show(offer: Offer): void {
    const { kind, text } = offer;
    if (kind === "link") return offerLink(text);
    if (kind === "copy") return this.propose(kind, `Copy these ${[...text].length} characters?`, text, "Copy", () => copy(text));
    if (kind !== "download") return this.ask(offer);
    const key = `download ${text}`;
    if (!this.rows.has(key) && [...this.rows.keys()].filter((other) => other.startsWith(kind)).length >= MAX_DOWNLOADS) {
      return this.refuse("download: no more are offered while 8 wait");
    }
    const bytes = Uint8Array.from(atob(offer.data ?? ""), (byte) => byte.charCodeAt(0));
    this.propose(key, `Save this file of ${bytes.length.toLocaleString("en")} bytes?`, text, "Save", () => save(text, bytes));
  }

  /** Takes away a question that nobody waits on any more. */
  stop(): void {
    this.close("dialog");
  }

  private open(key: string, title: string, text: string, ...controls: HTMLElement[]): HTMLFormElement {
    this.close(key);
    const row = make("form", { ariaLabel: title, onsubmit: (event) => event.preventDefault() });
    row.append(make("strong", { textContent: title }), make("pre", { textContent: text }), ...controls);
    this.rows.set(key, row);
    part("offers").append(row);
    this.settle();
    return row;
  }

  private close(key: string): void {
    this.rows.get(key)?.remove();
    if (this.rows.delete(key)) this.settle();
  }

  /** The component chooses when rows come and go, and so what is under the pointer. */
  private settle(): void {
    const buttons = [...part("offers").querySelectorAll<HTMLButtonElement>(".act")];
    for (const button of buttons) button.disabled = true;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => buttons.forEach((button) => (button.disabled = false)), SETTLE_MS);
  }

  private propose(key: string, title: string, text: string, verb: string, act: () => void): void {
    const onclick = () => {
      try {
        act();
        this.close(key);
      } catch (error) {
        this.refuse((error as Error).message);
      }
    };
    const dismiss = make("button", { type: "button", className: "no", textContent: "Dismiss", onclick: () => this.close(key) });
    this.open(key, title, text, make("button", { type: "button", className: "yes act", textContent: verb, onclick }), dismiss);
  }

  private ask({ kind, text, default: initial = "" }: Offer): void {
    const focused = this.host.shadowRoot?.activeElement as HTMLElement | null;
    const field = make("input", { value: initial, ariaLabel: "Your answer", autocomplete: "off", maxLength: 16 << 10 });
    const finish = (ok: boolean) => {
      const held = row.contains(document.activeElement);
      this.close("dialog");
      this.host.inert = false;
      this.answer({ ok, text: field.value });
      if (held) focused?.focus({ preventScroll: true });
    };
    const yes = make("button", { className: "yes", textContent: "OK" });
    const no = make("button", { type: "button", className: "no", textContent: "Cancel", onclick: () => finish(false) });
    const controls = kind === "alert" ? [yes] : kind === "confirm" ? [yes, no] : [field, yes, no];
    const row = this.open("dialog", kind === "alert" ? "The component says" : "The component asks", text, ...controls);
    row.role = "alertdialog";
    row.addEventListener("submit", () => finish(true));
    row.addEventListener("keydown", (event) => {
      // A key that was held down in the component is no answer.
      if (event.repeat && (event.key === "Enter" || event.key === " ") && event.target !== field) event.preventDefault();
      if (event.key === "Escape") finish(false);
    });
    this.host.inert = true;
    // The focus is never taken from a page that frames this one.
    if (!document.hasFocus()) return;
    controls[0].focus({ preventScroll: true });
    if (kind === "prompt") field.select();
  }
}
