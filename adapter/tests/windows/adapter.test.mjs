// The adapter and the fake engine as Windows programs.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { TITLE, install, run, until, write } from "./installed.mjs";

const AWKWARD = 'a&echo,X>ran say "x & echo X" %OS% ^ | 中文\nnext line \\" ends in \\';
const SHIMS = {
  npm: ["node_modules/rsrs-cli", '"%dp0%\\node.exe" "%dp0%\\node_modules\\rsrs-cli\\bin\\cli.js" %*'],
  pnpm: ["global/5", 'node  "%~dp0\\global\\5\\node_modules\\rsrs-cli\\bin\\cli.js" %*'],
};

for (const [manager, [owner, line]] of Object.entries(SHIMS)) {
  test(`the user's text reaches the engine behind ${manager}'s rsrs.cmd unchanged`, async () => {
    const plugin = await install("qoder");
    const bin = path.join(plugin.engine, "bin");
    const moved = path.join(plugin.engine, "moved");
    fs.renameSync(bin, moved);
    write(path.join(bin, "rsrs.cmd"), `@ECHO off\r\n${line}\r\n`);
    write(path.join(bin, line.match(/dp0%?\\([^"]*cli\.js)/)[1]), "process.exit(1);");
    const engine = path.join(bin, owner, "node_modules/@rsrsai/win-x64");
    fs.mkdirSync(engine, { recursive: true });
    fs.renameSync(moved, path.join(engine, "bin"));

    assert.ok((await plugin.prompt("where are the lighthouse keys")).includes(TITLE));
    await plugin.prompt(`remember: ${AWKWARD}`);
    const [store, ...others] = await plugin.calls("store");
    assert.deepEqual([store.text, others], [AWKWARD, []]);
    assert.ok(store.committed);
    assert.deepEqual(fs.readdirSync(plugin.project), []);
  });
}

test("hooks that run at once share the journal, and a full log under USERPROFILE is emptied", async () => {
  const plugin = await install("qoder");
  const log = path.join(plugin.home, ".rsrs/plugin-data/respire-qoder/hook.log");
  write(log, "x".repeat(256_000));
  await Promise.all(["apples", "trains", "rivers"].map((word) => plugin.prompt(`remember: ${word}`)));
  assert.deepEqual((await plugin.calls("store")).map((call) => call.text).sort(), ["apples", "rivers", "trains"]);
  assert.match(fs.readFileSync(log, "utf8"), /^\{"time"/);
});

const ROOT_VARIABLES = {
  kimi: "KIMI_PLUGIN_ROOT",
  zcode: "ZCODE_PLUGIN_ROOT",
  workbuddy: "CODEBUDDY_PLUGIN_ROOT",
  minimax: "PLUGIN_ROOT",
  codex: "PLUGIN_ROOT",
};

for (const [host, variable] of Object.entries(ROOT_VARIABLES)) {
  test(`cmd runs the hook command of ${host}, and no batch file of the project`, async () => {
    const plugin = await install(host, { mixed: true });
    const handler =
      host === "kimi"
        ? plugin.json("kimi.plugin.json").hooks.find((hook) => hook.event === "UserPromptSubmit")
        : plugin.json("hooks/hooks.json").hooks.UserPromptSubmit[0].hooks[0];
    const command = (handler.commandWindows ?? handler.command).replaceAll(`\${${variable}}`, plugin.root);
    plugin.env[variable] = plugin.root;
    write(path.join(plugin.project, "test.bat"), "@echo x>ran\r\n");
    const options = { ...plugin.options("where are the lighthouse keys"), windowsVerbatimArguments: true };
    assert.ok((await run(plugin.env.ComSpec, ["/d", "/s", "/c", `"${command}"`], options)).includes(TITLE));
    assert.deepEqual(fs.readdirSync(plugin.project), ["test.bat"]);
  });
}

test("cmd runs the hook command of antigravity in the plugin's folder", async () => {
  const plugin = await install("antigravity");
  const [{ command }] = plugin.json("hooks.json").respire.PreInvocation;
  const input = JSON.stringify({ conversationId: "a", invocationNum: 0, lastUserInput: "where are the lighthouse keys" });
  assert.ok((await run(plugin.env.ComSpec, ["/c", command], { env: plugin.env, cwd: plugin.root, input })).includes(TITLE));
});

for (const mixed of [false, true]) {
  test(`the MCP command of a ${mixed ? "mixed" : "Windows"} package serves the engine's tools`, async () => {
    const plugin = await install("kimi", { mixed });
    const { command, args } = plugin.json("kimi.plugin.json").mcpServers.respire;
    const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
    const reply = await run(command, args, { env: plugin.env, cwd: plugin.root, input });
    assert.ok(JSON.parse(reply).result.tools.length > 0);
  });
}

test("a JavaScript shim starts the program", async () => {
  const plugin = await install("pi");
  const shim = JSON.stringify(pathToFileURL(path.join(plugin.root, "respire.js")));
  const script = `console.log((await (await import(${shim})).run("prompt", {session: "a"}, "lighthouse keys")).context)`;
  assert.ok((await run(process.execPath, ["--input-type=module", "-e", script], plugin.options())).includes(TITLE));
});

async function runningEngines() {
  // Wine prints the list in UTF-16.
  return (await run("tasklist", [])).replaceAll("\0", "").match(/^rsrs\.exe/gm)?.length ?? 0;
}

for (const [ending, more] of [["deadline"], ["kill"], ["kill", { detached: true }]]) {
  test(`a ${ending} ends the engine behind a launcher${more ? ", in a hook without a console" : ""}`, async () => {
    const plugin = await install("qoder", { engineOptions: ["--launcher", "true", "--fault", "recall:hang"] });
    plugin.configure({ semantic_timeout_ms: ending === "kill" ? 6000 : 3500 });
    const hook = plugin.startPrompt("lighthouse keys", more);
    await until("the engine hangs", async () => (await plugin.calls("recall")).length === 1);
    assert.equal(await runningEngines(), 2);
    if (ending === "kill") {
      await sleep(300);
      hook.child.kill();
    }
    assert.equal((await hook.ended).code, ending === "kill" ? null : 0);
    await until("no engine runs", async () => (await runningEngines()) === 0);
  });
}

for (const ending of ["answer", "deadline", "kill"]) {
  test(`the Runtime outlives a call that ends by its ${ending}, and does not hold the hook's output`, async (context) => {
    const plugin = await install("qoder");
    // Node plays the engine: it takes the command `recall` for the name of a script.
    plugin.configure({ rsrs: process.execPath, session_rules: false, semantic_timeout_ms: ending === "kill" ? 6000 : 3500 });
    const script = `
      const options = { detached: true, stdio: "ignore" };
      const runtime = require("child_process").spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"], options);
      require("fs").writeFileSync("draft", String(runtime.pid));
      require("fs").renameSync("draft", "runtime");
      ${ending === "answer" ? "process.exit()" : ""}`;
    write(path.join(plugin.project, "recall"), script);
    const hook = plugin.startPrompt("lighthouse keys");
    const file = path.join(plugin.project, "runtime");
    await until("the Runtime has started", () => fs.existsSync(file));
    const runtime = Number(fs.readFileSync(file, "utf8"));
    await sleep(300);
    if (ending === "kill") hook.child.kill();
    await hook.ended;
    await sleep(300);
    assert.ok(process.kill(runtime, 0));
    context.after(() => process.kill(runtime));
  });
}
