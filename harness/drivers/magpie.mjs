// The Magpie driver. It plays Magpie's plugin process, and an agent that sends its chat requests through the gateway.

import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { REPLY, asked, callback, importPlugin, report, seen, serve, waitUntilIdle } from "./protocol.mjs";

const FIXED_KEYS = ["tools", "tool_choice", "function_call", "functions", "toolConfig", "model", "stream"];
const SYSTEM = { role: "system", content: "You are a coding agent." };
const SHELL = { type: "function", function: { name: "bash", parameters: { type: "object" } } };
/** The time that a user takes between turns. Work that the plugin did not await gets this long to finish. */
const PAUSE_MS = 2000;
const IN_BUN = "bun" in process.versions;
/** The errors that Node gives for code that Bun accepts. */
const BUN_ONLY =
  /\bBun\b|bun:|Unknown file extension|Unexpected token 'export'|outside a module|(require|__dirname) is not defined|needs an import (attribute|assertion)/;

/** @typedef {{role: string, content: any, tool_calls?: object[], tool_call_id?: string}} Message */
/** @typedef {{id: string, messages: Message[], shown: Set<string>}} Session */

/** @type {Record<string, Function> | undefined} */
let plugin;
/** @type {Record<string, unknown>} */
let options = {};
let cwd = "";
/** @type {Map<string, Session>} */
const sessions = new Map();

/** @param {any} message */
function textIn(message) {
  const parts = Array.isArray(message?.content) ? message.content : [{ text: message?.content }];
  return parts.flatMap((/** @type {any} */ part) => (typeof part?.text === "string" ? [part.text] : [])).join("\n");
}

/**
 * Returns the texts that the hook added to the agent's messages, in order, and whether the prompt is still there.
 * `earlier` marks a text within an earlier turn.
 * @param {Message[]} own
 * @param {any} body
 */
function compare(own, body) {
  const promptAt = own.findLastIndex(({ role }) => role === "user");
  /** @type {{text: string, earlier: boolean}[]} */
  const additions = [];
  let next = 0;
  let delivered = false;
  for (const message of Array.isArray(body.messages) ? body.messages : []) {
    let text = textIn(message);
    const at = own.findIndex((sent, at) => at >= next && sent.role === message?.role && text.includes(textIn(sent)));
    if (at >= 0) {
      next = at + 1;
      text = text.replace(textIn(own[at]), "");
    }
    delivered ||= at === promptAt;
    const place = at >= 0 ? at : next;
    const earlier = place < promptAt && (at >= 0 ? at > 0 : next > 1);
    if (text.trim()) additions.push({ text: text.trim(), earlier });
  }
  return { additions, delivered };
}

/**
 * Returns the reason why the host discards an edited request, if it does.
 * @param {any} body
 * @param {any} result
 */
function discardReason(body, result) {
  if (typeof result !== "object" || result === null || Array.isArray(result)) return "it is not an object";
  const changed = FIXED_KEYS.find((key) => JSON.stringify(result[key]) !== JSON.stringify(body[key]));
  return changed && `it changes \`${changed}\``;
}

/**
 * Runs one hook, with a signal that is aborted when it returns or runs out of time.
 * @param {Parameters<typeof callback>[0]} about
 * @param {Record<string, unknown>} context
 * @param {() => unknown} run
 */
async function hook(about, context, run) {
  const wanted = options.gatewayTimeoutMs;
  const limitMs = Number.isInteger(wanted) ? Math.min(Math.max(Number(wanted), 100), 30_000) : 1000;
  const controller = new AbortController();
  context.signal = controller.signal;
  const outcome = await callback({ ...about, limitMs }, run);
  controller.abort();
  if (outcome.ending === "threw" && !IN_BUN && BUN_ONLY.test(String(outcome.error))) {
    report("unsupported", { what: String(outcome.error) });
  }
  return outcome;
}

/**
 * Plays one model request and its reply.
 * @param {Session} session
 * @param {string} query
 * @param {Message} answer
 */
async function exchange(session, query, answer) {
  const { messages, shown } = session;
  const continues = messages.at(-1)?.role === "tool";
  const body = { model: "mock", stream: false, messages, tools: [SHELL] };
  const about = { protocol: "chat", model: "mock", stream: false, path: "/v1/chat/completions", agent: "agent" };
  const payload = { ...about, session: session.id, cwd, query, origin: "local", options };
  const context = { ...structuredClone(payload), state: {}, report() {} };
  let request = body;
  let failed = true;
  if (plugin?.onRequest) {
    const { onRequest } = plugin;
    const textOf = (/** @type {any} */ result) =>
      compare(messages, result ?? {})
        .additions.map(({ text }) => text)
        .join("\n");
    const { ending, value } = await hook(
      { event: "UserPromptSubmit", name: "onRequest", payload, textOf },
      context,
      async () => {
        const result = await onRequest(structuredClone(body), context);
        return result === undefined ? result : JSON.parse(JSON.stringify(result) ?? "null");
      },
    );
    const why = ending === "returned" && value !== undefined && discardReason(body, value);
    if (why) report("misread", { why: `the host discards the edited request, because ${why}` });
    failed = ending !== "returned" || Boolean(why);
    if (!failed) request = value ?? body;
  }
  const { additions, delivered } = compare(messages, request);
  for (const { text, earlier } of additions) {
    if (!((earlier || continues) && shown.has(text))) seen(continues ? "tool" : "prompt", text);
    shown.add(text);
  }
  if (delivered) asked();
  else report("blocked", { why: "the edited request no longer holds the prompt" });

  session.messages = [...messages, answer];
  const onResponse = plugin?.onResponse;
  if (failed || typeof onResponse !== "function") return;
  const choice = { index: 0, message: structuredClone(answer), finish_reason: answer.tool_calls ? "tool_calls" : "stop" };
  const reply = { id: `chat_${messages.length}`, object: "chat.completion", model: "mock", choices: [choice] };
  Object.assign(context, { success: true, request: structuredClone(request) });
  await hook({ event: "Stop", name: "onResponse", payload: reply, awaited: false }, context, () =>
    onResponse(reply, context),
  );
}

/** Makes Node load its `fetch`, so that the loading time is not counted against the plugin. Bun's is built in. */
async function warmFetch() {
  const server = createServer((_, response) => response.setHeader("connection", "close").end("{}"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await (await fetch(`http://127.0.0.1:${port}`, { method: "POST", body: "{}" })).json();
  await once(server.close(), "close");
}

/**
 * Returns whether the real host would avoid this error. It installs a missing package, and resolves a path that has no
 * file extension.
 * @param {NodeJS.ErrnoException} error
 */
function isDriverLimitation(error) {
  if (IN_BUN) return /Cannot find (package|module) ['"][^/.]/.test(error.message);
  return (
    BUN_ONLY.test(String(error)) ||
    error.code === "ERR_UNSUPPORTED_DIR_IMPORT" ||
    (error.code === "ERR_MODULE_NOT_FOUND" && !/module '[^']*\.m?js'/.test(error.message))
  );
}

// This is not awaited, because Bun never emits `beforeExit` during a top-level `await`.
void serve({
  async load({ root, project, setup }) {
    options = setup.options;
    cwd = project;
    if (!IN_BUN) await warmFetch();
    plugin = await importPlugin(pathToFileURL(join(root, setup.entry)).href, isDriverLimitation);
    if (plugin && typeof plugin.onRequest !== "function" && typeof plugin.onSignIn !== "function") {
      report("refused", { why: "it has no named export `onRequest` or `onSignIn` that is a function" });
      plugin = undefined;
    }
  },

  open({ session: id, resumed }) {
    const history = [
      { role: "user", content: "Say that you are ready." },
      { role: "assistant", content: REPLY },
    ];
    sessions.set(id, { id, messages: [SYSTEM, ...(resumed ? history : [])], shown: new Set() });
  },

  async turn({ session: id, prompt, tool }) {
    const session = /** @type {Session} */ (sessions.get(id));
    session.messages.push({ role: "user", content: prompt });
    if (tool !== null) {
      const call = { name: SHELL.function.name, arguments: JSON.stringify({ command: tool }) };
      const tool_call_id = `call_${session.messages.length}`;
      const tool_calls = [{ id: tool_call_id, type: "function", function: call }];
      await exchange(session, prompt, { role: "assistant", content: null, tool_calls });
      report("tool", { denied: null });
      session.messages.push({ role: "tool", tool_call_id, content: "(no output)" });
    }
    await exchange(session, prompt, { role: "assistant", content: REPLY });
    await waitUntilIdle(PAUSE_MS);
  },
});
