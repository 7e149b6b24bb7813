// The other ways to reach a server or a thread. XMLHttpRequest goes where fetch does; the rest wait for ever to connect.
import { backend, type Reply } from "../backend";
import { define, defineClasses, never, noop, noops } from "./define";
import { page } from "./page";

function withStates(Class: { prototype: object }, names: string): void {
  const states = Object.fromEntries(names.split(" ").map((name, i) => [name, i]));
  Object.assign(Class, states);
  define(Class.prototype, states);
}

class Progress extends Event {}
define(Progress.prototype, { lengthComputable: false, loaded: 0, total: 0 });

class HttpRequest extends EventTarget {
  readyState = 0;
  status = 0;
  statusText = "";
  responseType = "";
  responseText = "";
  responseURL = "";
  response: unknown = "";
  timeout = 0;
  withCredentials = false;
  upload = new EventTarget();
  onloadend = null;
  #request?: { method: string; url: string; headers: Record<string, string> };
  #headers: Record<string, string> = {};

  open(method: string, url: unknown, async = true): void {
    if (!async) page.lacks("A synchronous XMLHttpRequest");
    this.#request = { method: method.toUpperCase(), url: String(url), headers: {} };
    this.readyState = 1;
  }
  setRequestHeader(name: string, value: unknown): void {
    if (this.#request) this.#request.headers[name.toLowerCase()] = String(value);
  }
  send(body?: unknown): void {
    const request = this.#request;
    if (!request) throw new DOMException("Failed to execute 'send' on 'XMLHttpRequest': The object's state must be OPENED.", "InvalidStateError");
    const end = (reply?: Reply) => request === this.#request && this.#end(request.url, reply);
    backend.fetch({ ...request, body: String(body ?? "") }).then(end, () => end());
  }
  #end(url: string, reply?: Reply): void {
    this.readyState = 4;
    if (reply) {
      this.#headers = Object.fromEntries(Object.entries(reply.headers).map(([name, value]) => [name.toLowerCase(), value]));
      Object.assign(this, { status: reply.status, responseURL: url, responseText: reply.body, response: decoded(reply.body, this.responseType) });
    }
    for (const type of ["readystatechange", reply ? "load" : "error", "loadend"]) this.dispatchEvent(new Progress(type));
  }
  abort(): void {
    this.#request = undefined;
    this.readyState = 0;
  }
  getResponseHeader(name: string): string | null {
    return this.#headers[name.toLowerCase()] ?? null;
  }
  getAllResponseHeaders(): string {
    return Object.entries(this.#headers).map(([name, value]) => `${name}: ${value}\r\n`).join("");
  }
  overrideMimeType(): void {}
}
withStates(HttpRequest, "UNSENT OPENED HEADERS_RECEIVED LOADING DONE");

function decoded(body: string, type: string): unknown {
  if (type === "blob") return new Blob([body]);
  if (type === "arraybuffer") return new TextEncoder().encode(body).buffer;
  try {
    return type === "json" ? JSON.parse(body) : body;
  } catch {
    return null;
  }
}

/** A connection that never opens. What is sent is dropped, since a real one might have opened by then. */
function connection(name: string, states: string, members: object) {
  class Connection extends EventTarget {
    readyState = 0;
    url: string;

    constructor(url: unknown) {
      super();
      this.url = String(url);
      page.inert(name);
    }
    close(): void {
      this.readyState = states.split(" ").indexOf("CLOSED");
    }
  }
  withStates(Connection, states);
  define(Connection.prototype, members);
  return Connection;
}

/** Its script is never run. */
class Thread extends EventTarget {
  constructor() {
    super();
    page.inert("A Worker");
  }
}
define(Thread.prototype, noops("postMessage terminate"));

/** There is no other page to hear it. */
class Broadcast extends EventTarget {
  constructor(public name: string) {
    super();
  }
}
define(Broadcast.prototype, noops("postMessage close"));

defineClasses({
  XMLHttpRequest: HttpRequest,
  ProgressEvent: Progress,
  WebSocket: connection("WebSocket", "CONNECTING OPEN CLOSING CLOSED", { send: noop, binaryType: "blob", bufferedAmount: 0, protocol: "" }),
  EventSource: connection("EventSource", "CONNECTING OPEN CLOSED", { withCredentials: false }),
  Worker: Thread,
  BroadcastChannel: Broadcast,
});
define(navigator, {
  serviceWorker: Object.assign(new EventTarget(), { controller: null, ready: never(), register: never, getRegistration: async () => {}, getRegistrations: async () => [] }),
});
