// The Respire extension for Pi.

import { paragraphs, run } from "./respire.js";

const FLAG = "respire-rsrs";

/**
 * @typedef {{ cwd: string, sessionManager: { getSessionId(): string } }} Context
 * @typedef {object} Pi
 * @property {(name: string, flag: object) => void} registerFlag
 * @property {(name: string) => unknown} getFlag
 * @property {(event: string, handler: (event: any, context: Context) => unknown) => void} on
 */

/** @param {Pi} pi */
export default function respire(pi) {
  pi.registerFlag(FLAG, { type: "string", description: "Path of the Respire engine" });
  /** @param {Context} context */
  const invocation = ({ cwd, sessionManager }) => ({
    cwd,
    session: sessionManager.getSessionId(),
    options: { rsrs: pi.getFlag(FLAG) },
  });
  /** @param {string} content */
  const message = (content) => ({ customType: "respire", content, display: false });
  /** @type {import("./respire.js").Answer} */
  let briefing = {};
  let reminded = false;

  pi.on("session_start", async (_, context) => {
    briefing = await run("session-start", invocation(context));
  });

  pi.on("before_agent_start", async (event, context) => {
    reminded = false;
    // Pi keeps a section for one prompt only.
    if (briefing.rules) event.systemPromptOptions.sections.respire = briefing.rules;
    const answer = await run("prompt", invocation(context), event.prompt);
    const text = paragraphs(briefing.context, answer.context);
    briefing = { rules: briefing.rules };
    return text ? { message: message(text) } : undefined;
  });

  pi.on("agent_before_settle", async (event, context) => {
    // The event does not say whether it is a repeat. Without this check Pi would continue the turn for ever.
    if (reminded || event.outcome !== "completed") return undefined;
    reminded = true;
    const { reminder } = await run("stop", invocation(context));
    if (!reminder) return undefined;
    return { entries: [...event.entries, { type: "custom_message", ...message(reminder) }], continue: true };
  });
}
