// The installed launcher, with a script in the place of the program.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { emptyFolder, expectExit, install, platform, root, run, writeScript } from "./support.js";

const folder = emptyFolder();
await install(folder);
const launcher = join(folder, "node_modules/.bin/respire-conform");
const programs = join(folder, "node_modules/@respire-conform", platform);
const program = join(programs, "bin/respire-conform");

/** Returns the command that starts a launcher as if on another platform. */
function onPlatform(os, cpu, name = "respire-conform") {
  const code = `Object.defineProperties(process, { platform: { value: "${os}" }, arch: { value: "${cpu}" } })`;
  return [process.execPath, "--import", `data:text/javascript,${code}`, join(folder, "node_modules/.bin", name)];
}

/** Packs placeholder files as the programs of one platform, and returns the output folder and the result. */
async function pack(name, files) {
  const [built, output] = [emptyFolder(), emptyFolder()];
  fs.mkdirSync(join(built, name));
  for (const file of files) {
    writeScript(join(built, name, file), `echo ${file}`);
  }
  return { output, ...(await run([process.execPath, join(root, "npm/pack.js"), built, output])) };
}

test("no package has an install script", () => {
  for (const path of [programs, join(folder, "node_modules/respire-conform")]) {
    assert.equal(JSON.parse(fs.readFileSync(join(path, "package.json"))).scripts, undefined);
  }
});

test("arguments, input, output and the exit code pass through", async () => {
  writeScript(program, `printf '[%s]' "$@"; cat >&2; exit 3`);
  const result = await run([launcher, "a b", "", "$HOME", "记忆", "--version"], { input: "text" });
  assert.deepEqual(result, { stdout: "[a b][][$HOME][记忆][--version]", stderr: "text", code: 3, signal: null });
});

for (const signal of ["INT", "TERM", "HUP", "QUIT"]) {
  test(`the program gets SIG${signal} and can clean up`, async () => {
    writeScript(program, `trap 'exit 42' ${signal}; echo ready; for _ in $(seq 100); do sleep 0.1; done`);
    const child = spawn(launcher);
    await once(child.stdout, "data");
    child.kill(`SIG${signal}`);
    assert.deepEqual(await once(child, "exit"), [42, null]);
  });
}

test("a program that dies of a signal takes the launcher with it", async () => {
  for (const signal of ["TERM", "KILL"]) {
    writeScript(program, `kill -${signal} $$`);
    assert.equal((await run([launcher])).signal, `SIG${signal}`);
  }
  writeScript(program, "kill -PIPE $$");
  await expectExit(141, [launcher]);
});

test("a platform with no build is named", async () => {
  assert.match(await expectExit(2, onPlatform("freebsd", "x64")), /no build for freebsd-x64.*cargo install/);
});

test("Windows gets the other two programs, and is pointed to WSL for the harness", async () => {
  assert.match(await expectExit(2, onPlatform("win32", "x64")), /does not run on Windows.*WSL/);
  const missing = await expectExit(2, onPlatform("win32", "x64", "fake-rsrs"));
  assert.match(missing, /@respire-conform\/win32-x64, which holds fake-rsrs, is not installed/);

  const { output } = await pack("win32-x64", ["respire-adapter.exe", "fake-rsrs.exe"]);
  const tarball = fs.readdirSync(output).find((name) => name.includes("win32-x64"));
  await expectExit(0, ["tar", "-xzf", tarball], { cwd: output });
  fs.renameSync(join(output, "package"), join(programs, "../win32-x64"));
  assert.equal(await expectExit(0, onPlatform("win32", "x64", "fake-rsrs")), "fake-rsrs.exe\n");
});

test("packing refuses an unknown platform and a missing program", async () => {
  const unknown = await pack("plan9-x64", []);
  assert.equal(unknown.code, 2);
  assert.match(unknown.stderr, /plan9-x64 is not named after a platform/);
  const partial = await pack("linux-x64", ["respire-conform", "respire-adapter"]);
  assert.equal(partial.code, 2);
  assert.match(partial.stderr, /no such file.*fake-rsrs/);
});

test("a damaged install is an error, and not a verdict", async () => {
  fs.rmSync(program);
  assert.match(await expectExit(2, [launcher]), /cannot start .*ENOENT/);
  fs.writeFileSync(join(programs, "package.json"), '{ "version": "0.0.1" }');
  assert.match(await expectExit(2, [launcher]), /has version 0\.0\.1/);
});
