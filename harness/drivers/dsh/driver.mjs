// The DSH driver. DSH has no time limits, and a listener that throws ends the user's turn.

import { pathToFileURL } from "node:url";

import { missingPackage, needsNewerNode, partialStub, stubModules } from "../host_stubs.mjs";
import { asked, callback, importPlugin, report, seen, serve } from "../protocol.mjs";
import { context, registered, services } from "./context.mjs";
import { createUserMessage } from "./llm.mjs";

/** @typedef {import("./llm.mjs").Message} Message */
/** @typedef {import("../protocol.mjs").HookEvent} HookEvent */
/** @typedef {import("../protocol.mjs").Outcome} Outcome */
/** @typedef {{agent: object, inbox: Message[], turn: number, sections: Set<string>}} Session */

/** The most times that the driver continues one turn. DSH itself has no limit, and would go on for ever. */
const MAX_CONTINUATIONS = 10;
const HOST_SOURCE = { kind: "plugin", plugin: "@deepseek-ai/dsh-system-prompt", form: "snapshot", sections: [] };

/** @type {Map<string, Session>} */
const sessions = new Map();

const textMessage = (/** @type {string} */ text, /** @type {{kind: string}} */ source) =>
  createUserMessage({ content: [{ type: "text", text }], source });
const textOf = (/** @type {Message} */ message) => message.content.flatMap(({ text }) => text ?? []).join("\n");
const failure = (/** @type {Outcome} */ { ending, error }) => (ending === "threw" ? String(error) : "it does not end");
const listenersOf = (/** @type {string} */ wanted) =>
  registered.listeners.filter(({ name }) => name === wanted).map(({ listener }) => listener);

/**
 * Calls the listeners in order. Returns the reason if one fails.
 * @param {HookEvent} event
 * @param {string} name
 * @param {unknown[]} args
 */
async function emit(event, name, ...args) {
  for (const listener of listenersOf(name)) {
    const outcome = await callback({ event, name, payload: args[0] }, () => listener(...args));
    if (outcome.ending !== "returned") return failure(outcome);
  }
  return undefined;
}

/**
 * Calls the listeners as a chain. Each gets the rest of the chain as `next`, which ends in the host's own decision.
 * @param {HookEvent} event
 * @param {string} name
 * @param {object} payload
 * @param {object} decision
 * @param {(decision: any) => void} check throws if DSH would throw when it reads the result
 * @returns {Promise<Outcome>}
 */
async function waterfall(event, name, payload, decision, check) {
  const listeners = listenersOf(name);
  if (listeners.length === 0) return { ending: "returned", value: decision };
  /** @type {(index: number) => Promise<unknown>} */
  const from = async (index) => (index < listeners.length ? listeners[index](payload, () => from(index + 1)) : decision);
  return callback({ event, name, payload }, async () => {
    const result = await from(0);
    if (!result) throw new TypeError("it returned no decision");
    check(result);
    return result;
  });
}

/** @param {import("../protocol.mjs").Load} order */
async function load({ project, setup }) {
  stubModules({
    "@deepseek-ai/dsh-llm": import.meta.resolve("./llm.mjs"),
    "@deepseek-ai/schemastery": import.meta.resolve("./schemastery.mjs"),
  });
  // In the real host a plugin can import all of the host's packages, and the dependencies that pnpm installs for it.
  const isDriverLimitation = (/** @type {Error} */ error) =>
    Boolean(missingPackage(error)) || error.message.includes("module '@deepseek-ai/") || needsNewerNode(error);
  const offered = services(project);
  for (const row of setup.rows) {
    const module = await importPlugin(`from:${pathToFileURL(`${setup.profile}/`)} ${row.name}`, isDriverLimitation);
    if (!module) return;
    const plugin = module.default ?? module;
    const injected = Array.isArray(plugin.inject) ? plugin.inject : [];
    const lacking = injected.find((/** @type {string} */ name) => !(name in offered));
    if (lacking || plugin.prototype?.constructor.toString().startsWith("class")) {
      return report("unsupported", { what: lacking ? `the service \`${lacking}\`` : "a plugin that is a class" });
    }
    const outcome = await callback({ event: "SessionStart", name: "apply", payload: row.config }, () => {
      const { value, issues } = plugin.Config?.["~standard"].validate(row.config) ?? { value: row.config };
      if (issues) throw new TypeError(`its config fails its own schema: ${JSON.stringify(issues)}`);
      return typeof plugin === "function" ? plugin(context(offered), value) : plugin.apply(context(offered), value);
    });
    if (outcome.ending !== "returned") return report("refused", { why: `\`apply\` fails: ${failure(outcome)}` });
  }
}

/** @param {import("../protocol.mjs").Open} order */
async function open({ session, resumed }) {
  /** @type {Message[]} */
  const inbox = [];
  const agent = partialStub("agent", { id: session, steer: (/** @type {Message} */ message) => void inbox.push(message) });
  sessions.set(session, { agent, inbox, turn: 0, sections: new Set() });
  await emit("SessionStart", "agent/created", { agent });
  await emit("SessionStart", "agent/session-start", { source: resumed ? "resume" : "startup", agent });
}

/**
 * Prepares one model request. Returns the reason if the request is not made.
 * @param {Session} session
 * @param {{turn: number, step: number, signal: AbortSignal}} moment
 * @param {"prompt" | "tool" | "reminder"} source
 * @param {Message} [prompt]
 */
async function step(session, moment, source, prompt) {
  const messages = [...(prompt ? [prompt] : []), ...session.inbox.splice(0)];
  const hostMessages = moment.turn === 1 && prompt ? [textMessage("Current runtime context.", HOST_SOURCE)] : [];
  const event = /** @type {const} */ ({ prompt: "UserPromptSubmit", tool: "UserPromptSubmit", reminder: "Stop" })[source];
  const payload = { messages, ...moment, agent: session.agent };
  const entering = { kind: "enter", messages: [...messages, ...hostMessages] };
  const readable = (/** @type {any} */ decision) => decision.kind === "reject" || decision.messages.map(textOf);
  const outcome = await waterfall(event, "agent/pre-step", payload, entering, readable);
  if (outcome.ending !== "returned") return `DSH ends the turn: ${failure(outcome)}`;
  if (outcome.value.kind === "reject") return "the plugin rejected the step";

  /** @type {string[]} */
  const texts = outcome.value.messages.filter((/** @type {Message} */ { id }) => !hostMessages.some((own) => own.id === id)).map(textOf);
  if (prompt) {
    const said = textOf(prompt);
    const holder = texts.includes(said) ? texts.indexOf(said) : texts.findIndex((text) => text.includes(said));
    if (holder < 0) return "the plugin took the prompt out of the step";
    texts[holder] = texts[holder].replace(said, "").trim();
  }
  for (const { text } of registered.sections) {
    if (!session.sections.has(text)) seen("manifest", text);
    session.sections.add(text);
  }
  for (const text of texts) {
    if (text) seen(source, text);
  }
  return undefined;
}

/**
 * Runs the listeners and guards for one tool call. The command itself is not run.
 * @param {Session} session
 * @param {string} command
 * @param {AbortSignal} signal
 */
async function useTool({ agent }, command, signal) {
  const call = { callId: "call_1", rootCallId: "call_1", name: "bash", signal, agent };
  const execution = partialStub("execution", { ...call, arguments: { command, description: "a shell command" } });
  const outcome = await waterfall("PreToolUse", "tools/pre-execute", execution, { kind: "allow" }, () => {});
  const { kind, reason } = outcome.ending === "returned" ? outcome.value : { kind: "deny", reason: failure(outcome) };
  let denied = kind === "allow" ? undefined : String(reason ?? kind);
  for (const guard of registered.guards) {
    if (denied !== undefined) break;
    const verdict = await callback({ event: "PreToolUse", name: "tools.guard", payload: execution }, () => guard(execution));
    denied = verdict.ending === "returned" ? verdict.value?.toString() : failure(verdict);
  }
  report("tool", { denied });
  if (denied !== undefined) seen("tool", denied, `Error: ${denied}`);
  const content = [{ type: "text", text: denied === undefined ? "" : `Error: ${denied}` }];
  const result = denied === undefined ? { isError: false, content } : { isError: true, error: { message: denied }, content };
  await emit("UserPromptSubmit", "tools/result", execution, result);
}

/**
 * Plays one turn: the prompt, any tool call, and each continuation that the plugin asks for.
 * @param {Session} session
 * @param {import("../protocol.mjs").Turn} order
 */
async function playTurn(session, { prompt, tool }) {
  const turn = ++session.turn;
  const { signal } = new AbortController();
  let steps = 0;
  const next = () => ({ turn, step: ++steps, signal });
  const why = await step(session, next(), "prompt", textMessage(prompt, { kind: "user" }));
  if (why) return report("blocked", { why });
  asked();
  if (tool !== null) {
    await useTool(session, tool, signal);
    if (await step(session, next(), "tool")) return;
  }
  for (let round = 0; round < MAX_CONTINUATIONS; round++) {
    if (await emit("Stop", "agent/turn-stopping", { turn, signal, agent: session.agent })) return;
    if (session.inbox.length === 0 || (await step(session, next(), "reminder"))) return;
    report("continued");
  }
}

await serve({
  load,
  open,
  async turn(order) {
    const session = /** @type {Session} */ (sessions.get(order.session));
    await emit("UserPromptSubmit", "agent/status", { status: "running", agent: session.agent });
    await playTurn(session, order);
    await emit("Stop", "agent/status", { status: "idle", agent: session.agent });
  },
  async close() {
    for (const dispose of registered.disposers.toReversed()) {
      if (typeof dispose === "function") await callback({ event: "SessionEnd", name: "dispose" }, () => dispose());
    }
  },
});
