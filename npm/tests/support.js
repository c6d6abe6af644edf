// What the tests of the npm packages and of the action share. RESPIRE_RELEASE names the output of npm/pack.js.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

assert.ok(process.env.RESPIRE_RELEASE, "RESPIRE_RELEASE is not set; `.ci/run install` runs these tests");
export const release = resolve(process.env.RESPIRE_RELEASE);
export const root = fileURLToPath(new URL("../..", import.meta.url));
export const platform = `${process.platform}-${process.arch}`;
export const version = execFileSync("bash", [join(root, "action/install.sh"), "version"], { encoding: "utf8" }).trim();
export const programsTarball = `respire-conform-${platform}-${version}.tgz`;

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "install-")));
after(() => fs.rmSync(scratch, { recursive: true }));

/** Returns a new folder, with a space in its name. */
export function emptyFolder() {
  return fs.mkdtempSync(join(scratch, "a folder-"));
}

/** Runs a command to its end, and returns its exit code, signal and output. */
export async function run([program, ...args], { input, ...options } = {}) {
  const child = spawn(program, args, options);
  const result = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => (result[stream] += text));
  }
  child.stdin.end(input);
  const [code, signal] = await once(child, "close");
  return { ...result, code, signal };
}

/** Runs a command, checks its exit code, and returns its output and error output together. */
export async function expectExit(code, command, options) {
  const result = await run(command, options);
  const output = result.stdout + result.stderr;
  assert.equal(result.code, code, `${command.join(" ")} exited with ${result.code}:\n${output}`);
  return output;
}

/** Installs the launcher and this platform's programs in `cwd`, without the network. */
export async function install(cwd, env = process.env) {
  const tarballs = [`respire-conform-${version}.tgz`, programsTarball].map((name) => join(release, name));
  await expectExit(0, ["npm", "install", "--prefix", ".", "--offline", "--no-audit", ...tarballs], { cwd, env });
}

/** Writes a shell script. */
export function writeScript(path, body) {
  fs.rmSync(path, { force: true });
  fs.writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}
