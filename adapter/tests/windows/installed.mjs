// A package and a fake engine in a temporary home folder, for the tests that run on Windows or under Wine.
// RESPIRE_PROGRAMS names the folder with respire-adapter.exe and fake-rsrs.exe.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const ADAPTER = path.resolve(process.env.RESPIRE_PROGRAMS, "respire-adapter.exe");
const FAKE = path.resolve(process.env.RESPIRE_PROGRAMS, "fake-rsrs.exe");
export const TITLE = "灯塔 lighthouse keys hang by the door";

/** Starts a program with `input` on stdin. `ended` resolves when its output is closed. */
export function start(program, args, { input = "", ...options } = {}) {
  const child = spawn(program, args, { windowsHide: true, ...options });
  const output = { stdout: "", stderr: "" };
  for (const name in output) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
  });
  return { child, ended };
}

/** Runs a program that must succeed, and returns what it printed. */
export async function run(program, args, options) {
  const { code, stdout, stderr } = await start(program, args, options).ended;
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/** Waits until `condition` holds, and fails after 20 s. */
export async function until(what, condition) {
  const deadline = Date.now() + 20_000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `waited in vain until ${what}`);
    await sleep(100);
  }
}

export function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/** Packages the adapter for `host`. A mixed package also holds a build for Linux. */
export async function install(host, { mixed = false, engineOptions = [] } = {}) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "用户 R&D (x) "));
  const [root, engine, project] = ["plugin", "engine", "project"].map((name) => path.join(home, name));
  const builds = ["x86_64-pc-windows-msvc", "x86_64-unknown-linux-gnu"].map((target) => `--binary=${target}=${ADAPTER}`);
  const setup = path.join(home, "setup.toml");
  write(setup, `generation = "1.x"\n[[memories]]\ntitle = "${TITLE}"\ncontent = "On the hook."\n`);
  fs.mkdirSync(project);
  await Promise.all([
    run(ADAPTER, ["package", "--host", host, ...(mixed ? builds : []), root]),
    run(FAKE, ["setup", engine, "--from", setup, ...engineOptions]),
  ]);
  const { SystemRoot, ComSpec, PATHEXT, TEMP } = process.env;
  const folders = [path.join(engine, "bin"), path.join(SystemRoot, "system32"), path.dirname(process.execPath)];
  const env = { SystemRoot, ComSpec, PATHEXT, TEMP, USERPROFILE: home, PATH: folders.join(";") };
  const program = path.join(root, "bin", "respire-adapter.exe");
  const options = (prompt) => ({ env, cwd: project, input: JSON.stringify({ session_id: "a", prompt }) });
  return {
    home,
    root,
    engine,
    project,
    env,
    options,
    json: (file) => JSON.parse(fs.readFileSync(path.join(root, file), "utf8")),
    configure: (config) => write(path.join(root, "respire.config.json"), JSON.stringify(config)),
    prompt: (text) => run(program, ["hook", "prompt"], options(text)),
    startPrompt: (text, more) => start(program, ["hook", "prompt"], { ...options(text), ...more }),
    async calls(operation) {
      const lines = (await run(FAKE, ["journal", engine])).split("\n").filter(Boolean);
      return lines.map((line) => JSON.parse(line)).filter((call) => call.operation === operation);
    },
  };
}
