// The Windows package inside the real Kimi Code, with a mock model. KIMI_SCRIPT names Kimi's `dist/main.mjs`, and
// KIMI_SHELL_PATH a bash.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { TITLE, install, until, write } from "./installed.mjs";

/** Starts a model that always answers "Done.", and adds the requests of the conversation to `requests`. */
async function startModel(requests) {
  const server = http.createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    if (body.tools?.length > 1) requests.push(body);
    const choices = [{ index: 0, delta: { role: "assistant", content: "Done." }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ id: "a", object: "chat.completion.chunk", choices })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
}

/** Starts Kimi as a server of the Agent Client Protocol, and returns the function that calls one of its methods. */
function startKimi(context, options) {
  const stdio = ["pipe", "pipe", "inherit"];
  const kimi = spawn(process.execPath, [process.env.KIMI_SCRIPT, "acp"], { ...options, stdio, windowsHide: true });
  context.after(() => kimi.kill());
  const lines = createInterface(kimi.stdout)[Symbol.asyncIterator]();
  let id = 0;
  return async (method, params) => {
    kimi.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    for (;;) {
      const { value, done } = await lines.next();
      assert.ok(!done, "Kimi has ended");
      const message = JSON.parse(value);
      assert.equal(message.error, undefined);
      if (message.id === id && !message.method) return message.result;
    }
  };
}

test("the adapter recalls, stores and reminds in Kimi", async (context) => {
  const plugin = await install("kimi", { mixed: true });
  const requests = [];
  const url = await startModel(requests);
  const config = `default_model = "mock"
    telemetry = false
    providers.mock = { type = "openai", base_url = "${url}", api_key = "dummy" }
    models.mock = { provider = "mock", model = "mock", max_context_size = 1000000, capabilities = ["tool_use"] }`;
  write(path.join(plugin.home, ".kimi-code/config.toml"), config);
  const entry = { id: "respire", root: plugin.root, source: "local-path", enabled: true, installedAt: "2026-01-01T00:00:00Z" };
  write(path.join(plugin.home, ".kimi-code/plugins/installed.json"), JSON.stringify({ version: 1, plugins: [entry] }));
  const env = {
    ...plugin.env,
    KIMI_SHELL_PATH: process.env.KIMI_SHELL_PATH,
    KIMI_DISABLE_TELEMETRY: "1",
    KIMI_CODE_NO_AUTO_UPDATE: "1",
    KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: "0",
    KIMI_CODE_PLUGIN_MARKETPLACE_URL: `${url}/marketplace`,
  };
  const call = startKimi(context, { env, cwd: plugin.project });
  await call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await call("session/new", { cwd: plugin.project, mcpServers: [] });
  const send = (text) => call("session/prompt", { sessionId, prompt: [{ type: "text", text }] });

  await send("where are the lighthouse keys");
  await until("the reminder has continued the turn", () => requests.length === 2);
  const [first, continued] = requests.splice(0);
  assert.ok(JSON.stringify(first.messages).includes(TITLE));
  assert.match(JSON.stringify(continued.messages.at(-1)), /rsrs remember/);
  assert.match(JSON.stringify(continued.tools), /mcp__[\w-]*respire/);

  const fact = '发布 is on "Tuesdays" & never on %OS%';
  await send(`remember: ${fact}`);
  const [store, ...others] = await plugin.calls("store");
  assert.deepEqual([store.text, others], [fact, []]);
  assert.ok(JSON.stringify(requests[0].messages).includes(store.committed.slice(0, 8)));
});
