/** Shows each of a frame's prints once and in order, though the streams that carry them may be cut. */
export class Prints {
  readonly #show: (text: string) => void;
  #shown = "";
  /** While a stream repeats the frame from its start: how much of it has come. */
  #repeated?: number;
  #gap = false;

  constructor(show: (text: string) => void) {
    this.#show = show;
  }

  add(text: string): void {
    if (this.#gap) return;
    if (this.#repeated !== undefined) {
      const known = this.#shown.slice(this.#repeated, this.#repeated + text.length);
      // A frame that has ended repeats its `prints`, which may have been shortened.
      if (!text.startsWith(known)) return this.interrupt();
      this.#repeated += text.length;
      text = text.slice(known.length);
    }
    if (text === "") return;
    this.#shown += text;
    this.#show(text);
  }

  /** The next stream begins at the frame's start. */
  restart(): void {
    this.#repeated = 0;
  }

  /** The next stream goes on from where the last one ended. */
  proceed(): void {
    if (this.#repeated !== undefined && this.#repeated < this.#shown.length) this.interrupt();
    this.#repeated = undefined;
  }

  /** Some prints may have been lost, so later ones wait for the frame's end. */
  interrupt(): void {
    this.#gap = true;
  }

  /** Shows what no stream delivered, when the frame ends or parks. What follows a decision has prints of its own. */
  end(all: string): void {
    if (this.#gap && all.length > this.#shown.length && all.startsWith(this.#shown)) this.#show(all.slice(this.#shown.length));
    this.#shown = "";
    this.#gap = false;
  }
}
