// One HTTP exchange with the service, over connections that are kept alive.
import * as http from "node:http";
import { onAbort } from "./abort.js";
import type { Address } from "./address.js";
import { CellblockError } from "./errors.js";
import { decode } from "./json.js";
import type * as wire from "./wire.js";

export interface Request {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  /** JSON, or a file's bytes. */
  body?: string | Uint8Array;
  /** The Idempotency-Key. */
  key?: string;
  /** Has the answer streamed. */
  onPrint?: (text: string) => void;
  /** Drops the connection. */
  signal?: AbortSignal;
}

const streamType = "application/x-ndjson";
const connectMs = 10_000;

export class Transport {
  readonly #address: Address;
  readonly #headers: Record<string, string> = {};
  readonly #agent: Promise<http.Agent>;

  constructor(address: Address, token?: string, ca?: string | Uint8Array) {
    this.#address = address;
    // A token that was read from a file ends in a newline.
    if ((token = token?.trim())) {
      if (/[^ -~]/.test(token)) throw new TypeError("The token has a character that is not printable ASCII.");
      this.#headers.authorization = `Bearer ${token}`;
    }
    // Node lets the program end while an agent's connections are unused.
    const options = { keepAlive: true, keepAliveMsecs: 15_000, maxFreeSockets: 32 };
    this.#agent = address.secure
      ? import("node:https").then((https) => new https.Agent({ ...options, ca: ca && Buffer.from(ca) }))
      : Promise.resolve(new http.Agent(options));
  }

  /** Gives decoded JSON, text or bytes, by the answer's type. A refusal is a CellblockError, and any other error is the connection's. */
  async send(request: Request): Promise<unknown> {
    const { target, prefix, secure } = this.#address;
    const headers = { ...this.#headers };
    if (request.key) headers["idempotency-key"] = request.key;
    if (request.onPrint) headers.accept = streamType;
    if (request.body !== undefined) headers["content-type"] = typeof request.body === "string" ? "application/json" : "application/octet-stream";
    const agent = await this.#agent;
    request.signal?.throwIfAborted();
    const outgoing = http.request({ ...target, protocol: secure ? "https:" : "http:", agent, method: request.method, path: prefix + request.path, headers });
    outgoing.once("socket", (socket) => {
      if (!socket.connecting) return;
      const late = () => outgoing.destroy(Object.assign(new Error(`no connection within ${connectMs} ms`), { code: "ETIMEDOUT" }));
      const timer = setTimeout(late, connectMs).unref();
      socket.once(secure ? "secureConnect" : "connect", () => clearTimeout(timer)).once("close", () => clearTimeout(timer));
    });
    const forget = onAbort(request.signal, () => outgoing.destroy(new Error("aborted")));
    try {
      const answer = await new Promise<http.IncomingMessage>((resolve, reject) => outgoing.on("response", resolve).on("error", reject).end(request.body));
      return await this.#read(answer, request);
    } finally {
      forget();
    }
  }

  async close(): Promise<void> {
    (await this.#agent).destroy();
  }

  async #read(answer: http.IncomingMessage, request: Request): Promise<unknown> {
    const status = answer.statusCode!;
    const type = answer.headers["content-type"]?.split(";")[0];
    if (status === 200 && type === streamType) return this.#readEvents(answer, request);
    const chunks: Buffer[] = [];
    await new Promise((resolve, reject) => answer.on("data", (chunk) => chunks.push(chunk)).on("end", resolve).on("error", reject));
    const body = Buffer.concat(chunks);
    if (status === 204) return undefined;
    if (status < 300) {
      if (type === "application/json") return this.#decode(body.toString());
      if (type === "text/plain" && request.path === "/v1/declarations") return body.toString();
      if (request.method === "GET" && request.path.includes("/files/")) return body;
    }
    const more = { status, retryAfterMs: parseRetryAfter(answer.headers["retry-after"]) };
    const refusal = type === "application/json" ? (this.#decode(body.toString(), more) as { error?: wire.Error } | null)?.error : undefined;
    if (typeof refusal?.code === "string") throw new CellblockError(refusal.code, refusal.message, more);
    throw this.#strange(`${status} ${answer.headers.location ?? body.toString("utf8", 0, 200).trim()}`, more);
  }

  async #readEvents(answer: http.IncomingMessage, request: Request): Promise<unknown> {
    let last: { result?: unknown; error?: wire.Error } | undefined;
    let partial = "";
    for await (const chunk of answer.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop()!;
      for (const line of lines) {
        const event = this.#decode(line) as { event: string; text?: string };
        if (event.event === "print") request.onPrint?.(event.text ?? "");
        else if (event.event === "result" || event.event === "error") last = event as typeof last;
      }
    }
    if (!last) throw Object.assign(new Error("the answer ended too soon"), { code: "ECONNRESET" });
    if (last.error) throw new CellblockError(last.error.code, last.error.message);
    return last.result;
  }

  #decode(text: string, more = {}): unknown {
    try {
      return decode(text);
    } catch {
      throw this.#strange(text.slice(0, 200), more);
    }
  }

  #strange(said: string, more: object): CellblockError {
    return new CellblockError("bad_answer", `${this.#address.label} did not answer as a Cellblock service does: ${said}`, more);
  }
}

function parseRetryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
