// Requests that are sent again until they are answered. Each is safe to repeat, by its key or by its nature.
import { sleep } from "./abort.js";
import type { Address } from "./address.js";
import { CellblockError, hasCode } from "./errors.js";
import { type Request, Transport } from "./transport.js";

export interface RetriedRequest extends Request {
  /** Ends the retries, and lets an attempt under way finish. */
  giveUp?: AbortSignal;
  /** In place of the client's. */
  retryMs?: number;
  /** Its answer waits for a frame, so a proxy may cut it again and again with nothing wrong. */
  waits?: boolean;
  /** A repeat may meet the first attempt still under way, which is a conflict that passes. */
  mayCollide?: boolean;
  /** Called when an answer was lost. It may give a request to send instead. */
  onCut?: () => Request | void;
}

export interface ServiceOptions {
  token?: string;
  ca?: string | Uint8Array;
  retryMs?: number;
  /** For the client's own daemon: why it has ended, if it has. */
  failure?: () => CellblockError | undefined;
}

const cutCodes = ["ECONNRESET", "EPIPE", "ECONNABORTED", "ETIMEDOUT", "EAGAIN", "EAI_AGAIN"];
const absentCodes = ["ECONNREFUSED", "ENOENT", "ENOTFOUND", "EHOSTUNREACH", "ENETUNREACH"];
// An attempt that waited this long had reached the service, so the time for retries starts again.
const healthyMs = 15_000;
const maxCollisions = 5;

export class Service {
  readonly retryMs: number;
  readonly #transport: Transport;
  readonly #label: string;
  readonly #failure: ServiceOptions["failure"];
  readonly #closed = new AbortController();
  #reached = false;

  constructor(address: Address, options: ServiceOptions) {
    this.retryMs = options.retryMs ?? 30_000;
    this.#transport = new Transport(address, options.token, options.ca);
    this.#label = address.label;
    this.#failure = options.failure;
  }

  async request<T>(request: RetriedRequest): Promise<T> {
    const retryMs = request.retryMs ?? this.retryMs;
    let next: Request = request;
    let deadline: number | undefined;
    let wasCut = false;
    let collisions = 0;
    for (let failures = 0; ; failures++) {
      this.#closed.signal.throwIfAborted();
      request.giveUp?.throwIfAborted();
      const began = performance.now();
      try {
        const answer = await this.#transport.send(next);
        this.#reached = true;
        return answer as T;
      } catch (thrown) {
        this.#closed.signal.throwIfAborted();
        request.signal?.throwIfAborted();
        const error = this.#failure?.() ?? this.#explain(thrown);
        this.#reached ||= error.status !== undefined;
        if (this.#isCut(error)) {
          wasCut = true;
          next = request.onCut?.() ?? next;
          if (request.waits && performance.now() - began > healthyMs) deadline = undefined;
        } else if (!this.#isBusy(error) && !(error.code === "conflict" && wasCut && request.mayCollide && collisions++ < maxCollisions)) {
          throw error;
        }
        deadline ??= performance.now() + retryMs;
        const pause = error.retryAfterMs || Math.min(10 * 2 ** failures, 1000) * (0.5 + Math.random() / 2);
        if (performance.now() + pause > deadline) throw error;
        await sleep(pause, request.giveUp ?? request.signal ?? this.#closed.signal);
      }
    }
  }

  /** Fails the requests under way, and all later ones. */
  async close(reason: CellblockError): Promise<void> {
    this.#closed.abort(reason);
    await this.#transport.close();
  }

  #explain(error: unknown): CellblockError {
    if (error instanceof CellblockError) return error;
    const { message, code } = error as NodeJS.ErrnoException;
    return new CellblockError("unreachable", `The service at ${this.#label} can't be reached: ${message || code}`, { cause: error });
  }

  #isCut(error: CellblockError): boolean {
    if (error.code === "bad_answer") return [502, 503, 504].includes(error.status ?? 0);
    if (error.code !== "unreachable") return error.code === "draining" || error.code === "unavailable";
    const code = (error.cause as NodeJS.ErrnoException).code ?? "";
    // A service that has never answered is more likely a wrong address than one that restarts.
    return cutCodes.includes(code) || (absentCodes.includes(code) && (this.#reached || this.#failure !== undefined));
  }

  #isBusy(error: CellblockError): boolean {
    // The client's own host will be no more able to confine a worker in a moment.
    if (error.code === "sandbox_unavailable") return this.#failure === undefined;
    return error.status === 429 || hasCode(error, "too_many_requests", "too_many_runs", "over_cpu_share", "overloaded", "request_timeout");
  }
}
