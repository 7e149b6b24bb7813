// The daemon's life beside its program's, and runs that outlive both.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chownSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { Cellblock, tool } from "cellblock";
import { event, program, root, scratch, start, supervisor, until } from "./rig.mjs";

const opening = 'import { Cellblock, tool } from "cellblock"; const cb = await Cellblock.start({ pool: 1 });';

/** The parent of each live process. */
function parents() {
  const all = new Map();
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const [state, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
      if (state !== "Z") all.set(Number(pid), Number(parent));
    } catch {
      // It has just ended.
    }
  }
  return all;
}

function descendants(pid, all = parents()) {
  return [...all].filter(([, parent]) => parent === pid).flatMap(([child]) => [child, ...descendants(child, all)]);
}

const folderOf = (daemon) => dirname(/unix:([^\0]+)/.exec(readFileSync(`/proc/${daemon}/cmdline`, "utf8"))[1]);

test("the daemon, its workers and its socket end with a program that is killed", async () => {
  const { child, firstLine } = program(`${opening}
    await cb.run('console.log("busy"); for (;;);', { limits: { timeMs: 600000, totalMs: 600000 }, onPrint: console.log });`);
  await firstLine();
  const family = descendants(child.pid);
  const folder = folderOf(family[0]);
  const { mode } = statSync(folder);
  child.kill("SIGKILL");
  assert.ok(family.length >= 2, "a daemon and a worker");
  assert.equal(mode & 0o777, 0o700);
  await until(() => !family.some((pid) => parents().has(pid)));
  assert.equal(existsSync(folder), false);
});

test("a program that forgets close() exits, but not before its results", async () => {
  const { ended } = program(`${opening}
    const s = await cb.session({ tools: { pay: tool(() => 3, { approval: true }) }, onApproval: () => new Promise((r) => setTimeout(r, 50, true).unref()) });
    s.run("return tools.pay()").then((r) => console.log(r.value));`);
  assert.deepEqual(await ended, { code: 0, stdout: "3\n", stderr: "" });
});

test("close ends the daemon, and fails what is under way", async () => {
  const cb = await start();
  const family = descendants(process.pid);
  const called = event();
  const failed = assert.rejects(cb.run("await tools.hang()", { tools: { hang: () => (called.fire(), event()) } }), { code: "closed" });
  await called;
  await Promise.all([cb.close(), cb[Symbol.asyncDispose](), failed]);
  assert.equal(parents().has(family[0]), false);
  await assert.rejects(cb.run("1"), { code: "closed" });
});

test("a daemon that dies is reported, and the next run gets another", async () => {
  const cb = await start();
  const [daemon] = descendants(process.pid);
  const die = () => process.kill(daemon, "SIGKILL");
  await assert.rejects(cb.run("await tools.die(); for (;;);", { tools: { die } }), { code: "daemon_failed", message: /SIGKILL/ });
  const results = await Promise.all([cb.run("1"), cb.run("2")]);
  await cb.close();
  assert.deepEqual([results.map((r) => r.value), descendants(process.pid)], [[1, 2], []]);
});

test("a daemon that can't start says why", async () => {
  await assert.rejects(start({ supervisor: join(scratch, "none") }), { code: "daemon_failed", message: /none can't be started/ });
  await assert.rejects(start({ config: { limitz: {} } }), { code: "daemon_failed", message: /limitz/ });
  await assert.rejects(Cellblock.start({ url: "http://localhost" }), /Cellblock\.connect/);
  const bare = program(opening, { env: {} });
  const mac = program(`Object.defineProperty(process, "platform", { value: "darwin" }); ${opening}`);
  assert.match((await bare.ended).stderr, /carries no daemon.*give its URL/);
  assert.match((await mac.ended).stderr, /On macOS and Windows.*give its URL/);
});

test("a later process resumes a durable run, and repeats only an idempotent call", async (t) => {
  const { child, firstLine } = program(`${opening}
    let calls = 0;
    const hang = () => new Promise(() => ++calls === 2 && console.log(s.id));
    const s = await cb.session({ durable: true, files: { "a.txt": "kept" }, tools: { first: () => 1, pay: hang, look: tool(hang, { idempotent: true }) } });
    await s.run("const n = await tools.first()");
    await s.run("return Promise.all([n, tools.pay().catch((e) => e.message), tools.look()])");`);
  const id = await firstLine();
  const family = descendants(child.pid);
  child.kill("SIGKILL");
  await until(() => !parents().has(family[0]));

  const cb = await start();
  t.after(() => cb.close());
  const called = [];
  const note = (_, { name }) => (called.push(name), name);
  const s = await cb.resume(id, { tools: { first: note, pay: note, look: tool(note, { idempotent: true }) } });
  assert.equal(s.last.error, undefined);
  assert.deepEqual([s.last.value[0], s.last.value[2], called], [1, "look", ["look"]]);
  assert.match(s.last.value[1], /unknown/);
  assert.deepEqual([(await s.run("return n + 1")).value, await s.readFile("a.txt", "utf8")], [2, "kept"]);
  await s.delete();
  await assert.rejects(cb.resume(id), { code: "not_found" });
});

test("an approval waits for a later process", async (t) => {
  const { stdout } = await program(`${opening}
    const s = await cb.session({ durable: true, tools: { pay: tool(() => process.exit(1), { approval: true }) } });
    const r = await s.run("return [await tools.pay(1), await tools.pay(2)]");
    console.log(s.id, r.pending.flow);
    await cb.close();`).ended;
  const [id, flow] = stdout.trim().split(" ");
  assert.equal(flow, "pay");

  const cb = await start({ tools: { pay: tool((sum) => 10 * sum, { approval: true }) } });
  t.after(() => cb.close());
  const s = await cb.resume(id);
  assert.equal(s.last.pending.input, 1);
  assert.equal((await s.decide({ approve: true, by: "ops" })).pending.input, 2);
  const other = await cb.resume(id, { onApproval: () => true });
  assert.deepEqual(other.last.value, [10, 20]);
  await assert.rejects(s.decide(true), { code: "conflict" });
  await s.delete();
});

test("the package finds its own daemon, and works for an ordinary user", async () => {
  const folder = join(scratch, "a project");
  const installed = join(folder, "node_modules/cellblock");
  const core = execFileSync(supervisor, ["setup"], { encoding: "utf8" }).trim();
  for (const name of ["dist", "package.json"]) cpSync(join(root, name), join(installed, name), { recursive: true });
  for (const name of ["supervisor", "cellworker"]) cpSync(join(dirname(supervisor), name), join(installed, "bin", name));
  // With no npm on PATH, the assets can come only from here.
  cpSync(core, join(folder, "node_modules/cellblock-kit/assets", basename(core)), { recursive: true });
  execFileSync("chmod", ["-R", "a+rX", folder]);
  const HOME = join(folder, "home");
  mkdirSync(HOME);
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(HOME, user.uid, user.gid);
  const { ended } = program(`${opening}
    const s = await cb.session({ durable: true, tools: { add: ({ a, b }) => a + b } });
    console.log((await s.run("return tools.add({a: 1, b: 2})")).value, process.getuid() > 0, (await cb.exec(["cat", "f"], { files: { f: "jailed" } })).stdout);
    await cb.close();`, { folder, env: { HOME }, ...user });
  assert.deepEqual(await ended, { code: 0, stdout: "3 true jailed\n", stderr: "" });
});

test("a store can be a URL", async () => {
  const nowhere = `postgres://me:hunter2@/runs?host=${scratch}`;
  const cb = await Cellblock.start({ store: nowhere, pool: 0 });
  assert.equal((await cb.run("return 1")).value, 1);
  await cb.close();
  await assert.rejects(
    Cellblock.start({ store: nowhere.replace("postgres", "mysql") }),
    ({ message }) => message.includes("must look like postgres://") && !message.includes("hunter2"),
  );
});
