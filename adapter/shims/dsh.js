// The Respire plugin for DSH. No listener may throw, because DSH would end the user's turn.

import { randomUUID } from "node:crypto";

import { Prompts, paragraphs, run } from "./respire.js";

/**
 * @typedef {{ content: { type: string, text?: string }[], source: { kind: string } }} Message
 * @typedef {{ steer(message: Message): void }} Agent
 * @typedef {{ agent: Agent, turn: number, signal: AbortSignal }} StepEvent
 * @typedef {{ kind: string, messages?: Message[] }} Decision
 * @typedef {{ on(event: string, listener: (event: StepEvent, next: () => Promise<Decision>) => unknown): void }} Context
 */

export const name = "respire";

/** @param {string} text */
const message = (text) => ({
  id: randomUUID(),
  role: "user",
  content: [{ type: "text", text }],
  source: { kind: name },
});

/**
 * @param {Context} context
 * @param {unknown} options
 */
export function apply(context, options) {
  const prompts = new Prompts();
  /** @type {WeakMap<Agent, { session: string, reminderDue: boolean }>} */
  const agents = new WeakMap();

  context.on("agent/pre-step", async ({ agent, signal }, next) => {
    const decision = await next();
    const messages = decision.messages ?? [];
    const typed = messages.filter(({ source }) => source.kind === "user").flatMap(({ content }) => content);
    if (typed.length === 0) return decision;
    const session = agents.get(agent)?.session ?? randomUUID();
    agents.set(agent, { session, reminderDue: true });
    const prompt = typed.flatMap(({ text }) => text ?? []).join("\n");
    const answer = await prompts.answer({ session, options, signal }, prompt);
    // A message stays in the history, so the rules are given only once.
    const text = paragraphs(answer.first ? answer.rules : undefined, answer.context);
    return text ? { ...decision, messages: [...messages, message(text)] } : decision;
  });

  context.on("agent/turn-stopping", async ({ agent, signal }) => {
    const state = agents.get(agent);
    // The event does not say whether it is a repeat. Without this check DSH would continue the turn for ever.
    if (!state?.reminderDue) return;
    state.reminderDue = false;
    const { reminder } = await run("stop", { session: state.session, options, signal });
    if (reminder && !signal.aborted) agent.steer(message(reminder));
  });
}
