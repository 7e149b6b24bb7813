// A shared service, behind a proxy that misbehaves.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Cellblock, tool } from "cellblock";
import { points, proxyTo } from "./proxy.mjs";
import { event, scratch, serve, token, until } from "./rig.mjs";

const service = await serve();
after(() => service.stop());

const behindProxy = (handle, options) => proxyTo(service, handle, options);

// Opens a run, and has it take a file, calls, an approval and a second cell.
async function converse(cb) {
  const log = [];
  let prints = "";
  const note = (n) => (log.push(n), n);
  const tools = { note, pay: tool(note, { approval: true }) };
  const s = await cb.session({ tools, files: { "in.txt": "x" }, onPrint: (text) => (prints += text), onApproval: () => (log.push("asked"), true) });
  const r = await s.run(`globalThis.cells = (globalThis.cells ?? 0) + 1;
    console.log("a"); const both = await Promise.all([tools.note(1), tools.note(2)]);
    console.log("b"); const paid = await tools.pay(3);
    console.log("c"); require("fs").appendFileSync("in.txt", "y");
    return [...both, paid]`);
  const cells = (await s.run("return ++cells")).value;
  await s.close();
  return { value: r.value, file: String(r.files["in.txt"]), log: log.sort(), prints: [prints, r.prints], cells, left: await cb.runs() };
}

for (const [point, act] of Object.entries(points)) {
  test(`nothing runs twice when any request is cut ${point}`, async () => {
    for (let target = 0, cut = true; cut; target++) {
      cut = undefined;
      const { cb, close } = await behindProxy(async (exchange) => {
        if (exchange.n !== target) return exchange.pass();
        cut = exchange.url;
        await act(exchange);
        exchange.response.destroy();
      });
      const got = await converse(cb).finally(close);
      assert.deepEqual({ cut, ...got }, { cut, value: [1, 2, 3], file: "xy", log: [1, 2, 3, "asked"], prints: ["a\nb\nc\n", "a\nb\nc\n"], cells: 2, left: [] });
      assert.ok(cut || target >= 9, `only ${target} requests`);
    }
  });
}

test("a one-cell run waits for two requests, on connections that are kept", async (t) => {
  const released = event();
  const { cb, seen, close } = await behindProxy(async ({ n, pass }) => (n === 2 && (await released), pass()));
  t.after(close);
  assert.equal((await cb.run("return 1")).value, 1);
  released.fire();
  await until(() => seen.length === 3);
  assert.deepEqual(seen.map(({ method, headers }) => [method, "idempotency-key" in headers]), [["POST", true], ["POST", true], ["DELETE", false]]);
  assert.equal(new Set(seen.map(({ socket }) => socket)).size, 1);
});

const refuse = (response, seconds) =>
  response.writeHead(429, { "content-type": "application/json", "retry-after": seconds }).end('{"error":{"code":"too_many_requests","message":"Busy."}}');

test("a retry waits for Retry-After, and has the same key", async (t) => {
  const times = [];
  const { cb, seen, close } = await behindProxy(({ n, response, pass }) => (times.push(performance.now()), n === 0 ? refuse(response, 1) : pass()));
  t.after(close);
  assert.equal((await cb.run("return 1")).value, 1);
  assert.ok(times[1] - times[0] > 950);
  assert.equal(seen[0].headers["idempotency-key"], seen[1].headers["idempotency-key"]);
});

test("a wait longer than retryMs is the caller's to decide", async (t) => {
  const { cb, seen, close } = await behindProxy(({ response }) => refuse(response, 3600));
  t.after(close);
  await assert.rejects(cb.run("1"), { code: "too_many_requests", status: 429, retryAfterMs: 3_600_000 });
  assert.equal(seen.length, 1);
});

test("retries end, and a gateway's page is no result", async (t) => {
  const { cb, close } = await behindProxy(({ url, response }) => (url === "/v1/runs" ? response.destroy() : response.end("<html>Sign in")), { retryMs: 100 });
  t.after(close);
  await assert.rejects(cb.run("1"), { code: "unreachable" });
  await assert.rejects(cb.declarations(), { code: "bad_answer", message: /Sign in/ });
});

test("a durable run's call survives a restart of the service", async (t) => {
  const options = { listen: `unix:${join(scratch, "api.sock")}`, env: { CELLBLOCK_STATE: join(scratch, "restarted") } };
  let own = await serve(options);
  const cb = Cellblock.connect({ url: options.listen, token });
  t.after(async () => (await cb.close(), own.stop()));
  let calls = 0;
  async function restart() {
    calls++;
    await own.stop();
    own = await serve(options);
    return "done";
  }
  const s = await cb.session({ durable: true, tools: { restart } });
  assert.deepEqual([(await s.run("return tools.restart()")).value, calls], ["done", 1]);
});

test("a shared service takes a token, and no command from its client", async (t) => {
  const { url } = service;
  const [saved, wrong] = [`${token}\r\n`, "wrong"].map((token) => Cellblock.connect({ url: `${url}/`, token }));
  t.after(() => Promise.all([saved.close(), wrong.close()]));
  assert.equal((await saved.run("return typeof Date.now()")).value, "number");
  await assert.rejects(saved.run("1", { limits: { timeMs: 1e8 } }), { code: "over_ceiling" });
  await assert.rejects(wrong.run("1"), { code: "unauthorized", status: 401 });
  assert.throws(() => Cellblock.connect({ url, mcpServers: { a: { command: "true" } } }), /mcpServers configures the client's own daemon/);
  assert.throws(() => Cellblock.connect({ url: "localhost:8080" }), /http:\/\/HOST:PORT/);
  await assert.rejects(Cellblock.connect({ url: `unix:${join(scratch, "none.sock")}` }).run("1"), { code: "unreachable" });
});

test("a service with TLS is trusted only with its certificate", async (t) => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(scratch, name));
  const making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...making.split(" "), "-out", cert, "-keyout", key], { stdio: "pipe" });
  const { url, stop } = await serve({ args: ["--tls-cert", cert, "--tls-key", key] });
  const cb = Cellblock.connect({ url, token, ca: readFileSync(cert) });
  t.after(async () => (await cb.close(), stop()));
  assert.equal((await cb.run("return 1")).value, 1);
  await assert.rejects(Cellblock.connect({ url, token }).run("1"), { code: "unreachable", message: /certificate/ });
});
