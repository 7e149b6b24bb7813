// A proxy before a test's own service, and the ways in which it misbehaves.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { Cellblock } from "cellblock";
import { token } from "./rig.mjs";

/** Gives a client whose requests each go to `handle`, with their number and what forwards them. */
export async function proxyTo(service, handle, options) {
  const seen = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers, socket } = incoming;
    const n = seen.push({ method, url, headers, socket }) - 1;
    const forward = () => request(service.url + url, { method, headers, agent: false }).on("error", () => {});
    try {
      const body = await buffer(incoming);
      const pass = () => forward().end(body).on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode, { ...answer.headers, connection: "keep-alive" })));
      await handle({ n, url, body, response, forward, pass });
    } catch {
      response.destroy();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cb = Cellblock.connect({ url: `http://127.0.0.1:${server.address().port}`, token, ...options });
  return { cb, seen, close: async () => (await cb.close(), server.close(), server.closeAllConnections()) };
}

async function cutAnswer({ forward, body, response }, share) {
  const [answer] = await once(forward().end(body), "response");
  const whole = await buffer(answer);
  if (share === undefined || whole.length === 0) return;
  await new Promise((resolve) => response.writeHead(answer.statusCode, answer.headers).write(whole.subarray(0, share * whole.length), resolve));
}

// What each does before the client's connection is cut.
export const points = {
  "before the request": () => {},
  "within the request": ({ forward, body }) => {
    if (body.length === 0) return;
    const outgoing = forward();
    return new Promise((resolve) => outgoing.write(body.subarray(0, body.length / 2), () => resolve(outgoing.destroy())));
  },
  "while the service works": ({ forward, body }) => once(forward().end(body), "finish"),
  "as the service begins, on both sides": async ({ forward, body }) => {
    const outgoing = forward().end(body);
    await once(outgoing, "finish");
    outgoing.destroy();
  },
  "before the answer": (exchange) => cutAnswer(exchange),
  "after the answer's headers": (exchange) => cutAnswer(exchange, 0),
  "within the answer": (exchange) => cutAnswer(exchange, 0.5),
};
