import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { Cellblock } from "cellblock";
import { points, proxyTo } from "./proxy.mjs";
import { scratch, serve, start, token } from "./rig.mjs";

writeFileSync(join(scratch, "config.json"), JSON.stringify({ jails: { limits: { memoryBytes: 64 << 20 } } }));
const [cb, service] = await Promise.all([start(), serve({ args: ["--config", join(scratch, "config.json")] })]);
after(() => Promise.all([cb.close(), service.stop()]));

const sh = (script) => ["sh", "-c", script];

test("exec gives output and outcome", async () => {
  const work = join(scratch, "work");
  mkdirSync(work);
  const r = await cb.exec([...sh('cat - in.txt; printf "$A\\377" >&2; echo made > "$0/made"; exit 3'), work], { rw: [relative(".", work)], files: { "in.txt": "é" }, stdin: "in ", env: { A: "a" } });
  assert.deepEqual([r.ok, r.code, r.stdout, r.stderr, [...r.stderrBytes]], [false, 3, "in é", "a\ufffd", [97, 255]]);
  assert.equal(readFileSync(join(work, "made"), "utf8"), "made\n");
  assert.equal((await cb.exec(["sleep", "999"], { timeMs: 20 })).outcome.reason, "deadline");
  assert.ok((await cb.exec(["true"])).ok);
  await assert.rejects(cb.exec(["no-such-program"]), { code: "invalid_request" });
  await assert.rejects(cb.exec("ls -l"), /an array/);
  await assert.rejects(cb.jail({ allowHost: [] }), /no option "allowHost"/);
  assert.deepEqual(await cb.jails(), []);
});

test("streams may be larger than the service keeps, and an exec that is given up is killed", async (t) => {
  const [jail, data] = [await cb.jail(), randomBytes(5 << 20)];
  t.after(() => jail.close());
  assert.ok(data.equals((await jail.exec(["cat"], { stdin: data })).stdoutBytes));
  assert.ok((await jail.exec(["true"], { stdin: data })).ok);
  let told = "";
  const r = await jail.exec(["yes", "é"], { maxOutputBytes: 300_000, onOutput: (text) => (told += text) });
  assert.deepEqual([r.ok, r.truncated, r.outcome.type, told === r.stdout, told === "é\n".repeat(100_000)], [false, true, "killed", true, true]);
  const stop = new AbortController();
  await assert.rejects(jail.exec(sh("echo; sleep 999"), { signal: stop.signal, onOutput: () => stop.abort(new Error("enough")) }), /enough/);
  assert.deepEqual(await jail.processes(), []);
});

test("a jail is found again by another client", async (t) => {
  const [first, second] = [0, 1].map(() => Cellblock.connect({ url: service.url, token }));
  t.after(() => second.close());
  const kept = await first.jail({ metadata: { user: "a&b é" }, keep: true });
  await first.jail();
  await kept.writeFile("../tmp/a b/run", "#!/bin/sh\ntrap 'echo bye; exit' TERM; cat; while sleep .01; do :; done", { mode: 0o755 });
  const { id } = await kept.start(["./a b/run"], { stdin: "one ", openStdin: true });
  await assert.rejects(first.jail({ ro: ["/etc"] }), { code: "not_granted" });
  await first.close();

  assert.deepEqual((await second.jails()).map((each) => each.id), [kept.id]);
  assert.deepEqual([(await second.jails({ user: "a&b é" })).length, await second.jails({ user: "a" })], [1, []]);
  const jail = await second.getJail(kept.id);
  assert.equal(jail.policy.limits.memoryBytes, 64 << 20);
  await assert.rejects(jail.readFile("/tmp/a b/run", { maxBytes: 5 }), { code: "too_large" });
  const process = await jail.process(id);
  await Promise.all([process.write("two "), process.closeStdin()]);
  assert.deepEqual((await process.output({ offset: 4 }).next()).value, { stream: "stdout", offset: 4, data: Buffer.from("two ") });
  assert.equal((await process.wait({ timeoutMs: 1 })).state, "running");
  await process.kill("SIGTERM");
  let text = "";
  for await (const { data } of process.output({ offset: 2 })) text += data;
  assert.equal(text, "e two bye\n");
  await jail.close();
  assert.equal((await jail.status()).state, "open");
  await jail.destroy();
  await assert.rejects(second.getJail(kept.id), { code: "not_found" });
});

async function converse(client) {
  const jail = await client.jail({ files: { f: "a" } });
  const process = await jail.start(sh("echo once >> f; cat >> f"), { openStdin: true });
  await Promise.all([process.write("in"), process.closeStdin()]);
  const got = [(await process.wait()).outcome.code, (await jail.exec(sh("echo again >> f; cat f"))).stdout, await jail.readFile("f", "utf8"), (await jail.processes()).length];
  await jail.close();
  return [...got, await client.jails()];
}

for (const [point, act] of Object.entries(points)) {
  test(`no program runs twice when any request is cut ${point}`, async () => {
    for (let target = 0, cut = true; cut; target++) {
      cut = undefined;
      const proxy = await proxyTo(service, async (exchange) => {
        if (exchange.n !== target) return exchange.pass();
        cut = exchange.url;
        await act(exchange);
        exchange.response.destroy();
      });
      const got = await converse(proxy.cb).finally(proxy.close);
      assert.deepEqual([cut, ...got], [cut, 0, "aonce\ninagain\n", "aonce\ninagain\n", 1, []]);
      assert.ok(cut || target >= 12, `only ${target} requests`);
    }
  });
}
