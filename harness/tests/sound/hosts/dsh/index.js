import { createUserMessage } from "@deepseek-ai/dsh-llm";

import { ARGV, payload, reasonIn } from "./hook.js";

export const inject = ["subprocess", "workingDirectory"];

const says = (text) => createUserMessage({ content: [{ type: "text", text }], source: { kind: "sound" } });

export function apply(ctx) {
  const ids = new WeakMap();
  async function hook(event, agent, prompt) {
    const limit = { maxBytes: 1 << 20 };
    const stdio = { stdin: { data: payload(event, ids.get(agent), prompt) }, stdout: limit, stderr: limit };
    const child = ctx.subprocess.spawn({ argv: ARGV, cwd: await ctx.workingDirectory.ensure(agent), stdio, graceMs: 500 });
    await child.done;
    return child.collected.stdout.readFrom(0).text;
  }
  ctx.on("agent/pre-step", async ({ agent, messages }, next) => {
    const decision = await next();
    const typed = messages.find(({ source }) => source.kind === "user");
    if (!typed) return decision;
    const texts = [];
    if (!ids.has(agent)) {
      ids.set(agent, crypto.randomUUID());
      texts.push(await hook("SessionStart", agent));
    }
    texts.push(await hook("UserPromptSubmit", agent, typed.content[0].text));
    return { ...decision, messages: [...decision.messages, ...texts.filter(Boolean).map(says)] };
  });
  ctx.on("agent/turn-stopping", async ({ agent }) => {
    const reason = reasonIn(await hook("Stop", agent));
    if (reason) agent.steer(says(reason));
  });
}
