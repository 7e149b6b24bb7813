// Real daemons, real programs, and a folder for each test file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Cellblock } from "cellblock";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const supervisor = (process.env.CELLBLOCK_SUPERVISOR ||= join(root, "../../bin/supervisor"));
export const scratch = mkdtempSync(join(tmpdir(), "sdk-test-"));
chmodSync(scratch, 0o755);
process.env.CELLBLOCK_STATE = join(scratch, "state");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

mkdirSync(join(scratch, "node_modules"));
symlinkSync(root, join(scratch, "node_modules/cellblock"));
for (const name of ["ai", "zod"]) symlinkSync(join(root, "node_modules", name), join(scratch, "node_modules", name));

export const start = (options) => Cellblock.start({ pool: 1, ...options });

/** A promise that a test settles by hand. */
export function event() {
  let fire;
  const happened = new Promise((resolve) => (fire = resolve));
  return Object.assign(happened, { fire });
}

/** Polls for what sends no event. The test's own timeout ends it. */
export async function until(check) {
  while (!(await check())) await new Promise((resolve) => setTimeout(resolve, 10));
}

let programs = 0;

/** Starts a user's program. `ended` gives its exit code and all that it wrote. */
export function program(source, { folder = scratch, ...options } = {}) {
  const file = join(folder, `program${programs++}.mjs`);
  writeFileSync(file, source, { mode: 0o644 });
  const child = spawn(process.execPath, [file], { cwd: folder, ...options });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  const failed = async () => Promise.reject(new Error(`The program ended: ${(await ended).stderr}`));
  const line = once(createInterface(child.stdout), "line");
  return { child, ended, firstLine: async () => (await Promise.race([line, failed()]))[0] };
}

export const token = "a-token-for-the-tests-0123456789";

/** Starts a shared service. */
export async function serve({ listen = "127.0.0.1:0", args = [], env } = {}) {
  const child = spawn(supervisor, ["serve", "--listen", listen, "--pool", "1", ...args], { env: { ...process.env, CELLBLOCK_TOKEN: token, ...env } });
  const closed = once(child, "close");
  const stop = () => (child.kill("SIGKILL"), closed);
  process.once("exit", stop);
  let log = "";
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => (line.includes('"listening"') ? resolve(JSON.parse(line).url) : (log += line)));
    closed.then(() => reject(new Error(`The service ended: ${log}`)));
  });
  return { url, stop };
}
