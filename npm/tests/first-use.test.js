// A maintainer's whole way, from an empty folder to a regression that `diff` names, with only Node and Python.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { emptyFolder, expectExit, install, root } from "./support.js";

/** One scenario that the example's bug breaks, and one whose SHOULD stays broken after the fix. */
const FEW = ["--only", "recall/keywords", "--only", "privacy/password"];

const BUG = 'return prompt if isinstance(prompt, str) else ""';
const FIX = 'return " ".join(part.get("text", "") for part in prompt)';

/** Returns an environment with a new home, whose PATH has Node, npm, Python and the shell that npx needs. */
function withOnlyNodeAndPython() {
  const ask = (program, code) => execFileSync(program, ["-c", code], { encoding: "utf8" }).trim();
  const programs = {
    node: process.execPath,
    npm: ask("sh", "command -v npm"),
    npx: ask("sh", "command -v npx"),
    python3: ask("python3", "import sys; print(sys.executable)"),
    sh: "/bin/sh",
  };
  const folder = emptyFolder();
  for (const [name, path] of Object.entries(programs)) {
    fs.symlinkSync(path, join(folder, name));
  }
  return { PATH: folder, HOME: emptyFolder(), npm_config_update_notifier: "false" };
}

test("from an empty folder to a gated plugin", async (context) => {
  const cwd = emptyFolder();
  const env = withOnlyNodeAndPython();
  const gate = (code, ...args) => expectExit(code, ["npx", "--offline", "respire-conform", ...args], { cwd, env });
  const read = (name) => fs.readFileSync(join(cwd, "plugin", name), "utf8");
  const editHook = (from, to) => {
    assert.ok(read("hook.py").includes(from));
    fs.writeFileSync(join(cwd, "plugin/hook.py"), read("hook.py").replace(from, to));
  };
  const start = performance.now();
  const logTime = (step) => context.diagnostic(`${step}: ${((performance.now() - start) / 1000).toFixed(1)} s from the start`);

  await install(cwd, env);
  logTime("installed");
  fs.cpSync(join(root, "examples/deaf-plugin"), join(cwd, "plugin"), { recursive: true });
  fs.rmSync(join(cwd, "plugin/respire-conform.toml"));
  await gate(0, "init", "plugin");
  logTime("init");
  assert.match(read("respire-conform.toml"), /^host = "kimi"/m);

  assert.match(await gate(1, "plugin"), /fail\[recall\.reaches-model\]/);
  logTime("the first verdict of a whole run");

  editHook(BUG, FIX);
  assert.doesNotMatch(await gate(1, "plugin", ...FEW, "--strict", "--report", "json=fixed.json"), /fail\[recall\.reaches-model\]/);
  await gate(0, "baseline", "plugin", "fixed.json");
  assert.match(read("respire-conform.toml"), /scenario = "privacy\/password"/);
  await gate(0, "messages", "plugin", "--approve");
  assert.match(read("respire-messages.toml"), /You have a long-term memory/);
  assert.match(await gate(0, "plugin", ...FEW, "--strict"), /conformant but for its baseline/);

  fs.cpSync(join(cwd, "plugin"), join(cwd, "released"), { recursive: true });
  await gate(0, "diff", "released", "plugin", ...FEW);
  editHook(FIX, BUG);
  assert.match(await gate(1, "diff", "released", "plugin", ...FEW), /recall\.reaches-model/);
});
