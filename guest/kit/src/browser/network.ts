// fetch and the classes around it. Requests go to `backend`, where by default they stay unanswered.
import { backend, type Reply } from "../backend";
import { define } from "./define";
import { fieldsOf } from "./forms";

class PageSignal extends EventTarget {
  aborted = false;
  reason: unknown;

  static abort(reason?: unknown): PageSignal {
    return abort(new PageSignal(), reason);
  }
  static timeout(ms: number): PageSignal {
    const signal = new PageSignal();
    setTimeout(() => abort(signal, new DOMException("signal timed out", "TimeoutError")), ms);
    return signal;
  }
  static any(signals: PageSignal[]): PageSignal {
    const signal = new PageSignal();
    for (const source of signals) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }
  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}

function abort(signal: PageSignal, reason: unknown = new DOMException("signal is aborted without reason", "AbortError")): PageSignal {
  if (!signal.aborted) Object.assign(signal, { aborted: true, reason }).dispatchEvent(new Event("abort"));
  return signal;
}

class PageController {
  signal = new PageSignal();
  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}

/** An ordered list of named values: what Headers and FormData have in common. */
class Pairs<V> {
  #pairs: [string, V][] = [];

  protected key(name: string): string {
    return String(name);
  }
  append(name: string, value: V): void {
    this.#pairs.push([this.key(name), value instanceof PageBlob ? value : (String(value) as V)]);
  }
  delete(name: string): void {
    this.#pairs = this.#pairs.filter(([key]) => key !== this.key(name));
  }
  set(name: string, value: V): void {
    this.delete(name);
    this.append(name, value);
  }
  getAll(name: string): V[] {
    return this.#pairs.filter(([key]) => key === this.key(name)).map(([, value]) => value);
  }
  get(name: string): V | null {
    return this.getAll(name)[0] ?? null;
  }
  has(name: string): boolean {
    return this.getAll(name).length > 0;
  }
  forEach(visit: (value: V, name: string) => void): void {
    for (const [name, value] of this.#pairs) visit(value, name);
  }
  keys() {
    return this.#pairs.map(([name]) => name).values();
  }
  values() {
    return this.#pairs.map(([, value]) => value).values();
  }
  entries() {
    return this.#pairs.values();
  }
  [Symbol.iterator]() {
    return this.entries();
  }
}

type HeadersFrom = Iterable<[string, string]> | Record<string, string>;

class PageHeaders extends Pairs<string> {
  constructor(init: HeadersFrom = {}) {
    super();
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }
  protected override key(name: string): string {
    return String(name).toLowerCase();
  }
}

class PageFormData extends Pairs<unknown> {
  constructor(form?: HTMLFormElement) {
    super();
    for (const field of form ? fieldsOf(form) : []) {
      const unticked = /^(checkbox|radio)$/.test(field.type) && !(field as HTMLInputElement).checked;
      if (field.name && !field.disabled && !unticked && field.localName !== "button") this.append(field.name, field.value);
    }
  }
}

const content = Symbol("content");

export function bytesOf(part: unknown): Uint8Array {
  if (part instanceof PageBlob) return part[content];
  if (part instanceof ArrayBuffer) return new Uint8Array(part);
  if (ArrayBuffer.isView(part)) return new Uint8Array(part.buffer, part.byteOffset, part.byteLength);
  return new TextEncoder().encode(String(part));
}

class PageBlob {
  [content]: Uint8Array;
  size: number;
  type: string;

  constructor(parts: unknown[] = [], options: BlobPropertyBag = {}) {
    const chunks = [...parts].map(bytesOf);
    this[content] = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
    this.size = chunks.reduce((at, chunk) => (this[content].set(chunk, at), at + chunk.length), 0);
    this.type = options.type ?? "";
  }
  async text() {
    return new TextDecoder().decode(this[content]);
  }
  async arrayBuffer() {
    return this[content].slice().buffer;
  }
  slice(start?: number, end?: number, type?: string) {
    return new PageBlob([this[content].subarray(start, end)], { type });
  }
  async bytes() {
    return this[content].slice();
  }
  stream() {
    const bytes = this[content].slice();
    return new ReadableStream({ start: (out) => (bytes.length > 0 && out.enqueue(bytes), out.close()) });
  }
}

class PageFile extends PageBlob {
  lastModified = Date.now();
  constructor(parts: unknown[], public name: string, options?: BlobPropertyBag) {
    super(parts, options);
  }
}

class Message {
  headers: PageHeaders;
  [content]: unknown;

  constructor(body: unknown, headers?: HeadersFrom) {
    this[content] = body ?? "";
    this.headers = new PageHeaders(headers);
  }
  get body(): ReadableStream {
    return this[content] instanceof ReadableStream ? this[content] : (this[content] = new PageBlob([this[content]]).stream());
  }
  async text() {
    return typeof this[content] === "string" ? this[content] : (await this.blob()).text();
  }
  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
  async blob() {
    const parts = this[content] instanceof ReadableStream ? await Array.fromAsync(this[content] as unknown as AsyncIterable<unknown>) : [this[content]];
    return new PageBlob(parts, { type: this.headers.get("content-type") ?? "" });
  }
  async arrayBuffer() {
    return (await this.blob()).arrayBuffer();
  }
}

interface RequestOptions {
  method?: string;
  headers?: HeadersFrom;
  body?: unknown;
  signal?: PageSignal;
}

class PageRequest extends Message {
  url: string;
  method: string;
  signal: PageSignal;

  constructor(input: unknown, init: RequestOptions = {}) {
    const base = input instanceof PageRequest ? input : undefined;
    super(init.body ?? base?.[content], init.headers ?? base?.headers);
    this.url = base?.url ?? String(input);
    this.method = (init.method ?? base?.method ?? "GET").toUpperCase();
    this.signal = init.signal ?? base?.signal ?? new PageSignal();
  }
}

class PageResponse extends Message {
  status: number;
  ok: boolean;
  statusText = "";
  url = "";
  redirected = false;

  constructor(body?: unknown, init: { status?: number; headers?: HeadersFrom } = {}) {
    super(body, init.headers);
    this.status = init.status ?? 200;
    this.ok = this.status >= 200 && this.status < 300;
  }
  static json(value: unknown, init?: { status?: number }) {
    return new PageResponse(JSON.stringify(value), { headers: { "content-type": "application/json" }, ...init });
  }
  clone() {
    return new PageResponse(this[content], this);
  }
}

async function fetch(input: unknown, init?: RequestOptions): Promise<PageResponse> {
  const request = new PageRequest(input, init);
  const { url, method, signal } = request;
  signal.throwIfAborted();
  const body = await request.text();
  const reply = await new Promise<Reply>((resolve, reject) => {
    if (backend.aborts) signal.addEventListener("abort", () => reject(signal.reason));
    backend.fetch({ url, method, headers: Object.fromEntries(request.headers), body }).then(resolve, reject);
  });
  return Object.assign(new PageResponse(reply.body, reply), { url });
}

let objectURLs = 0;
define(URL, { createObjectURL: () => `blob:http://localhost/${++objectURLs}`, revokeObjectURL() {} });

const classes = {
  AbortSignal: PageSignal, AbortController: PageController, Headers: PageHeaders, FormData: PageFormData,
  Blob: PageBlob, File: PageFile, Request: PageRequest, Response: PageResponse,
};
define(globalThis, { ...classes, fetch });
