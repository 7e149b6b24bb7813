// The live page: one connection is one worker, and its component is shown in a shadow tree inside a contained box.
import type { PageMessage } from "../src/live/protocol";
import { Bar, offerLink as offer } from "./bar";
import { afterPainting, Canvases } from "./canvas";
import { Events } from "./events";
import { Fields } from "./fields";
import pageCSS from "./live.css";
import { measure } from "./measure";
import { scroll } from "./scrolling";
import { sheetOf, Sheets } from "./sheets";
import { newCompiler } from "./tailwind";
import { View } from "./view";

const part = (id: string) => document.getElementById(id) as HTMLElement;

function say(state: "starting" | "live" | "stopped", why = ""): void {
  document.body.dataset.state = part("state").textContent = state;
  part("why").textContent = why;
}

function listViolations(violations: string[]): void {
  const list = part("violations");
  for (const text of violations) list.append(Object.assign(document.createElement("li"), { textContent: text }));
  part("dropped").hidden = list.childElementCount === 0;
  part("count").textContent = `${list.childElementCount} refused`;
}

/** Shows a new worker's component, and gives the function that ends it. */
async function connect(): Promise<() => void> {
  say("starting");
  for (const id of ["violations", "link", "error"]) part(id).replaceChildren();
  listViolations([]);
  const compile = await newCompiler();

  // A class can style the shadow's host, so the box that confines it is one element further out.
  const box = part("box");
  const host = document.createElement("div");
  const sheets = new Sheets(host, compile, (what) => listViolations([what]));
  const root = sheets.body;
  const shadow = host.shadowRoot as ShadowRoot;

  const address = new URL(location.href.replace(/^http/, "ws").replace(/#.*/, ""));
  address.searchParams.set("screen", [box.clientWidth, box.clientHeight, devicePixelRatio].join());
  address.searchParams.set("measures", "");
  const socket = new WebSocket(address);
  const told = new Set<string>();
  const canvases = new Canvases((what) => told.has(what) || (told.add(what), listViolations([what])));
  const fields = new Fields();
  const view = new View(host, sheets, fields, canvases);
  const send = (event: object) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(event));
  const tell = (text: string) => void (part("error").textContent = text);
  const wiring = { host, root, box, view, fields, send, tell, offer };
  const events = new Events(wiring);
  const bar = new Bar(host, (answer) => send({ answer }), (what) => listViolations([what]));
  const stop = (why: string) => {
    bar.stop();
    events.stop();
    host.inert = true;
    if (!host.isConnected) box.replaceChildren();
    if (document.body.dataset.state !== "stopped") say("stopped", why);
  };

  const attach = () => {
    if (host.isConnected) return;
    box.replaceChildren(host);
    events.watch([]);
  };

  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data as string) as PageMessage;
    // Asked before the delta, which may remove the element that has the focus.
    const focused = document.hasFocus() && shadow.activeElement !== null;
    const { set = [], gone = [], styles, question } = message;
    if (message.settled) view.endMidway();
    if (!message.midway) view.apply(set, gone, styles);
    else {
      view.applyMidway(set, gone, styles, () => {
        attach();
        sheets.settle();
        fields.sync(events.acked);
        if (question) send({ layouts: measure(wiring, question) });
      });
    }
    if (message.draw) void canvases.draw(message.draw).then(() => afterPainting(() => send({ type: "drawn" })));
    if ((message.settled || (message.set && !message.midway)) && document.body.dataset.state === "starting") {
      attach();
      say("live");
    }
    sheets.settle();
    events.acknowledge(message.ack);
    if (message.watch) events.watch(message.watch);
    events.focus(message.focus, focused);
    events.keys.unused(message.unused ?? []);
    if (message.scrolls) scroll(view, host, message.scrolls);
    if (message.claims) events.gestures.claim(message.claims);
    if (message.offer) bar.show(message.offer);
    if (message.violations) listViolations(message.violations);
    if (message.error) part("error").textContent = message.error;
    if (message.stopped) stop(message.stopped);
    if (message.reload) restart();
  };
  socket.onclose = ({ reason }) => stop(reason || "The connection was lost.");
  return () => {
    socket.onclose = socket.onmessage = null;
    events.stop();
    socket.close();
  };
}

function restart(): void {
  // Or a game's Space would press the button again.
  part("restart").blur();
  session = session.then((end) => {
    end();
    return connect();
  });
}

document.adoptedStyleSheets = [sheetOf(pageCSS)];
let session = connect();
part("restart").addEventListener("click", restart);
// A page that is kept for the Back button must not keep its worker.
addEventListener("pagehide", () => void session.then((end) => end()));
addEventListener("pageshow", ({ persisted }) => persisted && restart());
