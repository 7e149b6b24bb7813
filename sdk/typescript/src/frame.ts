// Takes one frame to its end: carries out its calls, asks for its approvals and shows its prints.
//
// One request at a time watches the run, and it alone has prints and news. It brings the replies that are
// ready as it leaves. Those that become ready while it waits go in a second request, whose answer is ignored.
import { setImmediate } from "node:timers/promises";
import { onAbort, sleep, unlessAborted } from "./abort.js";
import { Calls, type Reply } from "./calls.js";
import { hasCode } from "./errors.js";
import { Prints } from "./prints.js";
import type { RetriedRequest, Service } from "./service.js";
import type { Catalog } from "./tools.js";
import type * as wire from "./wire.js";

/** `true` approves. `by` and `reason` are recorded with the run. */
export type Decision = boolean | Omit<wire.ApprovalRequest, "key">;

export interface Callbacks {
  /** Gets the cell's prints as they happen. */
  onPrint?: (text: string) => void;
  /** Decides on each call that needs approval. It may take as long as it likes. */
  onApproval?: (call: wire.Call) => Decision | Promise<Decision>;
}

// As long as the service waits for results after its restart.
const lateMs = 30_000;
const pollMs = 100;
const cleanUpMs = 2000;

/** @internal */
export class FrameDriver {
  readonly #service: Service;
  readonly #path: string;
  readonly #calls: Calls;
  readonly #prints?: Prints;
  readonly #onApproval: Callbacks["onApproval"];
  /** Aborted when the frame is to be killed. */
  readonly #cancelled = new AbortController();
  /** Aborted when this driver has no more to do with the frame. */
  readonly #left = new AbortController();
  /** Aborted when nobody waits for its result, so its cell need not be sent. */
  readonly #unwanted = new AbortController();
  #watching = false;
  #posting = false;
  #begun = false;
  #ended = false;
  /** The latest request to cancel. */
  #killing?: Promise<void>;
  /** What a callback or the second request threw. */
  #fault?: { error: unknown };

  constructor(service: Service, run: { path: string; durable: boolean }, catalog: Catalog, { onPrint, onApproval }: Callbacks) {
    this.#service = service;
    this.#path = run.path;
    this.#onApproval = onApproval;
    this.#calls = new Calls(catalog, run.durable);
    this.#calls.onReady = () => void this.#postAside();
    if (onPrint) {
      this.#prints = new Prints((text) => {
        try {
          if (!this.#fault) onPrint(text);
        } catch (error) {
          this.#fail(error);
        }
      });
    }
  }

  get busy(): boolean {
    return !this.#ended;
  }

  /** Runs a cell, given as the JSON of its request. */
  run(body: string): Promise<wire.Frame | undefined> {
    const retries = { key: crypto.randomUUID(), mayCollide: true, giveUp: this.#unwanted.signal, onCut: () => this.#prints?.restart() };
    return this.#drive(() => this.#watch("cells", body, retries));
  }

  /** Goes on with a frame that was begun elsewhere, or that waits for this decision. */
  join(run: wire.Run, decision?: Decision): Promise<wire.Frame | undefined> {
    this.#calls.disown(run.calls);
    return this.#drive(async () => (decision === undefined ? run : this.#decide(run.frame!.outcome.call!, decision)));
  }

  /** Kills the frame, which then ends as any other does. */
  cancel(reason: unknown): void {
    if (this.#cancelled.signal.aborted || this.#ended) return;
    this.#cancelled.abort(reason);
    this.#calls.abort(reason);
    if (this.#begun) void this.#kill();
  }

  /** Cancels a frame whose result nobody waits for. */
  abandon(reason: unknown): void {
    this.#unwanted.abort(reason);
    this.cancel(reason);
  }

  /** Lets go of the frame as it stands. */
  leave(reason: unknown): void {
    this.#unwanted.abort(reason);
    this.#left.abort(reason);
    this.#calls.abort(reason);
  }

  async #drive(first: () => Promise<wire.Run>): Promise<wire.Frame | undefined> {
    let frame: wire.Frame | undefined;
    this.#begun = true;
    if (this.#cancelled.signal.aborted) void this.#kill();
    try {
      frame = await this.#follow(await first());
    } catch (error) {
      // Otherwise the run would take no further cell until this frame's calls had timed out.
      if (!this.#left.signal.aborted && !hasCode(error, "unreachable", "daemon_failed", "conflict")) await this.#postCancel();
      this.#fault ??= { error };
    }
    this.#ended = true;
    this.#calls.abort(frameEnded);
    await this.#killing;
    if (this.#fault) throw this.#fault.error;
    return frame;
  }

  async #follow(run: wire.Run): Promise<wire.Frame | undefined> {
    let prints = "";
    for (;;) {
      this.#prints?.proceed();
      this.#left.signal.throwIfAborted();
      if (run.state === "idle" || run.state === "approval") {
        if (!run.frame) return undefined;
        this.#prints?.end(run.frame.prints);
        prints += run.frame.prints;
        if (run.state === "idle" || !this.#onApproval) return { ...run.frame, prints };
      }
      if (run.state === "approval") {
        const call = run.frame!.outcome.call!;
        run = await this.#decide(call, await this.#ask(call));
      } else if (run.state === "interrupted") {
        run = await this.#recover();
      } else if (this.#cancelled.signal.aborted) {
        run = await this.#watch("wait", JSON.stringify({ working: run.calls.map((call) => call.key) }));
      } else {
        if (run.state === "calling") this.#calls.begin(run.calls);
        await setImmediate(); // quick tools are done by then, and share one request
        run = await this.#answer();
      }
    }
  }

  async #answer(): Promise<wire.Run> {
    for (let batch; (batch = this.#calls.take()).length > 0; ) {
      const keys = new Set(batch.map((reply) => reply.key));
      const working = this.#calls.working.filter((key) => !keys.has(key));
      const run = await this.#deliver(batch, () => this.#watch("results", resultsBody(batch, working)));
      if (run) return run;
    }
    const { working } = this.#calls;
    // After a restart, a wait would have the frame go on without the replies that are still to come.
    const onCut = () => {
      this.#prints?.interrupt();
      return working.length > 0 ? this.#look() : undefined;
    };
    return this.#watch("wait", JSON.stringify({ working }), { onCut });
  }

  // Gives undefined if the answer was not the run.
  async #deliver(batch: Reply[], post: () => Promise<wire.Run>): Promise<wire.Run | undefined> {
    let run: wire.Run | undefined;
    try {
      run = await post();
    } catch (error) {
      if (hasCode(error, "invalid_request", "too_large") || (hasCode(error, "bad_answer") && error.status === 413)) return void this.#calls.refused(batch, error);
      // A conflict says that the service has them already, or no longer wants them.
      if (!hasCode(error, "conflict")) throw error;
    }
    this.#calls.delivered(batch);
    return run;
  }

  async #postAside(): Promise<void> {
    if (this.#posting) return;
    this.#posting = true;
    try {
      await setImmediate();
      for (let batch; this.#watching && !this.#cancelled.signal.aborted && (batch = this.#calls.take()).length > 0; ) await this.#post(batch);
    } catch (error) {
      if (!this.#ended) this.#fail(error);
    }
    this.#posting = false;
  }

  #post(batch: Reply[]): Promise<unknown> {
    return this.#deliver(batch, () => this.#service.request({ ...this.#request("results", resultsBody(batch, [])), waits: true }));
  }

  async #watch(route: string, body: string, more?: Partial<RetriedRequest>): Promise<wire.Run> {
    const prints = this.#prints;
    this.#watching = true;
    const answer = this.#service.request<wire.Run>({
      ...this.#request(route, body),
      waits: true,
      onPrint: prints && ((text) => prints.add(text)),
      onCut: () => prints?.interrupt(),
      ...more,
    });
    if (this.#calls.working.length > 0) void this.#postAside();
    try {
      return await answer;
    } finally {
      this.#watching = false;
    }
  }

  // The service has restarted, or its store was full. It takes the replies to calls that it had sent.
  async #recover(): Promise<wire.Run> {
    this.#prints?.interrupt();
    for (let waited = 0; this.#calls.running && waited < lateMs && !this.#cancelled.signal.aborted; waited += pollMs) await sleep(pollMs, this.#left.signal);
    this.#calls.resendAll();
    for (let batch; (batch = this.#calls.take()).length > 0; ) await this.#post(batch);
    return this.#watch("wait", JSON.stringify({ working: this.#calls.working }));
  }

  async #ask(call: wire.Call): Promise<Decision> {
    const cancelled = { approve: false, reason: "The frame was cancelled." };
    if (this.#cancelled.signal.aborted) return cancelled;
    // No request is under way, and the program must not end with a run pending.
    const alive = setInterval(() => {}, 1 << 30);
    let forget = () => {};
    try {
      const dropped = new Promise<Decision>((resolve) => (forget = onAbort(this.#cancelled.signal, () => resolve(cancelled))));
      return await unlessAborted(Promise.race([dropped, this.#onApproval!(call)]), this.#left.signal);
    } finally {
      forget();
      clearInterval(alive);
    }
  }

  async #decide({ key }: wire.Call, decision: Decision): Promise<wire.Run> {
    const { approve, by, reason } = typeof decision === "object" && decision !== null ? decision : ({ approve: decision } as wire.ApprovalRequest);
    if (typeof approve !== "boolean") throw new TypeError(`A decision is true, false or { approve, by, reason }, and this one's is ${typeof approve}.`);
    try {
      return await this.#watch("approval", JSON.stringify({ approve, key, by, reason }));
    } catch (error) {
      if (!hasCode(error, "conflict")) throw error;
      // It has been decided, by this request's first attempt or by someone else, unless it still waits.
      const run = await this.#watch("wait", "{}");
      if (run.frame?.outcome.call?.key === key) throw error;
      return run;
    }
  }

  // A cancel may overtake the request that begins the frame, so it is repeated. The next cell waits for the last one.
  async #kill(): Promise<void> {
    for (let pause = 5; !this.#ended && !this.#left.signal.aborted; pause = Math.min(2 * pause, 500)) {
      await (this.#killing = this.#postCancel());
      if (!this.#ended) await sleep(pause);
    }
  }

  async #postCancel(): Promise<void> {
    // If this fails, so does the request that watches, or it has already.
    await this.#service.request({ ...this.#request("cancel", "{}"), retryMs: Math.min(cleanUpMs, this.#service.retryMs) }).catch(() => {});
  }

  #fail(error: unknown): void {
    this.#fault ??= { error };
    this.cancel(error);
  }

  #request(route: string, body: string): RetriedRequest {
    return { method: "POST", path: `${this.#path}/${route}`, body, signal: this.#left.signal };
  }

  #look(): RetriedRequest {
    return { method: "GET", path: this.#path, signal: this.#left.signal };
  }
}

const frameEnded = new Error("The frame has ended.");

function resultsBody(batch: Reply[], working: string[]): string {
  return `{"results":[${batch.map((reply) => reply.json).join(",")}],"working":${JSON.stringify(working)}}`;
}
