// The Respire request hook for Magpie. A gateway cannot start a model round, so there is no end-of-turn reminder.

import { createHash } from "node:crypto";

import { Prompts, paragraphs } from "./respire.js";

const RUNTIME_URL = "http://127.0.0.1:15169";
const KEPT_TURNS = 1000;
/** The part of the host's time limit that is kept for starting the adapter. */
const MARGIN_MS = 400;

/**
 * @typedef {object} Context
 * @property {string} protocol
 * @property {string} origin
 * @property {string} [kind]
 * @property {string} session
 * @property {string} query
 * @property {Record<string, unknown>} options
 */

const prompts = new Prompts();
/**
 * The text that was added to each turn. The agent never sees it, so it is added again to every later request.
 * @type {Map<string, Promise<string | undefined>>}
 */
const additions = new Map();

/**
 * @param {any} body
 * @param {Context} context
 */
export async function onRequest(body, { protocol, origin, kind, session, query, options }) {
  // Anyone else who uses the gateway must not get this user's memories.
  if (!["local", "magpie-key"].includes(origin)) return undefined;
  // A subagent's prompt was written by a model, and not by the user.
  if (kind === "subagent") return undefined;
  if (typeof body.input === "string") body.input = [{ role: "user", content: body.input }];
  const messages = body.contents ?? body.input ?? body.messages;
  const turns = Array.isArray(messages) ? messages.filter((message) => message?.role === "user" && textOf(message)) : [];
  const history = createHash("sha256").update(session);
  const keys = turns.map((turn) => history.update(JSON.stringify(textOf(turn))).copy().digest("hex"));
  const latest = keys.at(-1);
  // After a tool call the same turn comes again, and a store must not be repeated.
  if (latest && query && !additions.has(latest)) {
    const { gatewayTimeoutMs, ...own } = options;
    const limit = Number.isInteger(gatewayTimeoutMs) ? Number(gatewayTimeoutMs) : 1000;
    const timeLimitMs = Math.max(limit - MARGIN_MS, 0);
    const settings = { ...own, runtimeUrl: own.runtimeUrl || RUNTIME_URL, timeLimitMs };
    const answer = prompts.answer({ session: session || keys[0], options: settings }, query);
    additions.set(
      latest,
      answer.then(({ first, rules, context }) => paragraphs(first ? rules : undefined, context)),
    );
    if (additions.size > KEPT_TURNS) additions.delete([...additions.keys()][0]);
  }
  for (const [index, turn] of turns.entries()) {
    const text = await additions.get(keys[index]);
    if (!text) continue;
    if (protocol === "gemini") turn.parts.push({ text });
    else if (typeof turn.content === "string") turn.content += `\n\n${text}`;
    else turn.content.push({ type: protocol === "responses" ? "input_text" : "text", text });
  }
  return body;
}

/**
 * Returns the text of a message. A tool result has none.
 * @param {any} message
 * @returns {string}
 */
function textOf({ content, parts = content }) {
  if (typeof parts === "string") return parts;
  return Array.isArray(parts) ? parts.map((part) => part?.text ?? "").join("") : "";
}
