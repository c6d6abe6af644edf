// The OpenClaw driver. The gateway skips a hook that throws or times out, but such a tool hook blocks the tool.

import { randomUUID } from "node:crypto";

import { REPLY, asked, callback, report, seen, serve } from "../protocol.mjs";
import { load } from "./loader.mjs";

/** @typedef {import("../protocol.mjs").HookEvent} HookEvent */
/** @typedef {{runId: string, sessionId: string, sessionKey: string}} Ids */

const LIMIT_MS = 15_000;
/** @type {Record<string, number>} */
const LIMITS_MS = { before_prompt_build: LIMIT_MS, before_tool_call: LIMIT_MS, before_agent_finalize: LIMIT_MS, agent_end: 30_000 };
const MAX_REVISIONS = 3;
const CONTEXT_FIELDS = ["prependSystemContext", "appendSystemContext", "prependContext", "appendContext"];
/** A replacement for the text that the host puts before a revision request. */
const REVISE_PREAMBLE = "Revise your answer as follows.";
const CHANNEL = { channel: "webchat", messageProvider: "webchat", channelId: "webchat", chatId: "webchat" };

/** @type {import("./loader.mjs").Hook[]} */
let hooks = [];
let workspaceDir = "";
/**
 * The history of each session. It holds only prompts and final answers, because the host drops what a hook added.
 * @type {Map<string, object[]>}
 */
const histories = new Map();

/** @type {(result: any) => string[]} */
const contextsOf = (result) => CONTEXT_FIELDS.map((field) => result?.[field]).filter((text) => text && typeof text === "string");

/**
 * Calls every hook that is registered under `name`, and returns their outcomes.
 * @param {HookEvent} event
 * @param {string} name
 * @param {object} payload
 * @param {object} ctx
 */
async function fire(event, name, payload, ctx) {
  const outcomes = [];
  for (const { handler, timeoutMs } of hooks.filter((hook) => hook.name === name)) {
    const textOf = (/** @type {unknown} */ result) => (typeof result === "string" ? result : contextsOf(result).join("\n\n"));
    const about = { event, name, payload, textOf, limitMs: timeoutMs ?? LIMITS_MS[name], awaited: name !== "agent_end" };
    const outcome = await callback(about, () => handler(structuredClone(payload), ctx));
    if (name === "before_prompt_build" && outcome.value && typeof outcome.value === "string") {
      report("misread", { why: "the host takes only an object, such as `{prependContext}`" });
    }
    outcomes.push(outcome);
  }
  return outcomes;
}

/**
 * @param {string} command
 * @param {Ids} ids
 */
async function useTool(command, ids) {
  const call = { toolName: "exec", params: { command }, runId: ids.runId, toolCallId: "call_1" };
  const ctx = { toolName: call.toolName, agentId: "main", ...ids, toolCallId: call.toolCallId };
  const requester = { channel: CHANNEL.channel, senderIsOwner: true };
  const abortSignal = new AbortController().signal;
  const outcomes = await fire("PreToolUse", "before_tool_call", call, { ...ctx, abortSignal, trace: {}, requester });
  const blocking = outcomes.find(({ ending, value }) => ending !== "returned" || value?.block);
  const reason = blocking?.value?.blockReason;
  const denied = blocking && String(reason ?? "the host blocks a tool whose hook fails or objects");
  report("tool", { denied });
  if (reason) seen("tool", String(reason));
  const result = { content: [{ type: "text", text: denied ?? "" }], details: {} };
  await fire("UserPromptSubmit", "after_tool_call", { ...call, result, error: denied, durationMs: 0 }, ctx);
}

/** @param {import("../protocol.mjs").Turn} order */
async function turn({ session, prompt, tool }) {
  const history = histories.get(session) ?? [];
  const ids = { runId: randomUUID(), sessionId: session, sessionKey: `agent:main:openai-user:${session}` };
  const model = { modelProviderId: "mock", modelId: "mock-1" };
  const run = { ...ids, agentId: "main", workspaceDir, ...model, trigger: "user", ...CHANNEL };
  const ctx = { ...run, activeProjectKeys: [] };
  const endCtx = { ...run, trace: {}, channelContext: { chat: { id: CHANNEL.chatId } } };
  const passCtx = { ...ctx, trace: {}, hookInvocation: { assertActive() {} } };
  const early = [
    ...(await fire("UserPromptSubmit", "before_agent_reply", { cleanedBody: prompt }, ctx)),
    ...(await fire("UserPromptSubmit", "before_model_resolve", { prompt }, ctx)),
  ];
  if (early.some(({ value }) => value)) report("unsupported", { what: "a result from a hook before `before_prompt_build`" });

  const timestamp = Date.now();
  const answer = { role: "assistant", content: [{ type: "text", text: REPLY }], stopReason: "stop", timestamp };
  const messages = [...history, { role: "user", content: [{ type: "text", text: prompt }], timestamp }, answer];
  const ending = { ...ids, provider: "mock", model: "mock-1", cwd: workspaceDir, transcriptPath: ids.sessionKey };
  // `stopHookActive` is false on repeats too.
  const finalizing = { ...ending, stopHookActive: false, lastAssistantMessage: REPLY, messages };
  let text = prompt;
  for (let revisions = 0; ; revisions++) {
    const built = await fire("UserPromptSubmit", "before_prompt_build", { prompt: text, messages: history }, passCtx);
    if (built.some(({ value }) => value?.systemPrompt)) report("unsupported", { what: "replacing the system prompt" });
    for (const added of built.flatMap(({ value }) => contextsOf(value))) {
      seen(revisions === 0 ? "prompt" : "late", added);
    }
    if (revisions === 0) asked();
    if (revisions === 0 && tool !== null) await useTool(tool, ids);
    const verdicts = await fire("Stop", "before_agent_finalize", finalizing, endCtx);
    const revision = verdicts.find(({ value }) => value?.action === "revise")?.value;
    if (!revision || revisions === MAX_REVISIONS) break;
    text = `${REVISE_PREAMBLE}\n\n${revision.reason}`;
    report("continued");
    seen("reminder", String(revision.reason), text);
  }
  await fire("Stop", "agent_end", { messages, success: true, durationMs: Date.now() - timestamp, runId: ids.runId }, endCtx);
  histories.set(session, [...history, { role: "user", content: prompt, timestamp }, answer]);
}

const GATEWAY = { port: 18789 };

await serve({
  async load(order) {
    hooks = await load(order);
    workspaceDir = order.project;
    const abortSignal = new AbortController().signal;
    await fire("SessionStart", "gateway_start", GATEWAY, { ...GATEWAY, config: {}, workspaceDir, abortSignal, getCron() {} });
  },
  // `session_start` never fires.
  open() {},
  turn,
  close: () => fire("SessionEnd", "gateway_stop", { reason: "gateway stopping" }, GATEWAY),
});
