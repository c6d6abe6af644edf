// Does what the probe in `recordings/dsh` did.

import { createUserMessage } from "@deepseek-ai/dsh-llm";
import z from "@deepseek-ai/schemastery";

export const inject = ["systemPrompt", "tools"];
export const Config = z.object({ a: z.string(), b: z.string().default("dflt"), n: z.number().default(5) });

const says = (text) => createUserMessage({ content: [{ type: "text", text }], source: { kind: "probe" } });

export function apply(ctx, config) {
  ctx.systemPrompt.section({ name: "probe", order: 850, text: `PROBE_SECTION ${JSON.stringify(config)}` });
  ctx.effect(() => () => {});
  for (const name of ["agent/created", "agent/session-start", "tools/result"]) ctx.on(name, () => {});
  ctx.on("agent/pre-step", async ({ turn, step }, next) => {
    const decision = await next();
    if (decision.messages[0]?.content[0].text === "throw") throw new Error("thrown");
    if (step > 1 || turn > 2) return decision;
    return { ...decision, messages: [...decision.messages, says(`PROBE_CTX_${turn}`)] };
  });
  let steered = false;
  ctx.on("agent/turn-stopping", ({ agent }) => {
    if (!steered) agent.steer(says("PROBE_STEER"));
    steered = true;
  });
  ctx.on("tools/pre-execute", (execution, next) =>
    execution.arguments.command === "echo hi" ? { kind: "deny", reason: "PROBE_BLOCK" } : next(),
  );
  ctx.tools.guard(() => "PROBE_GUARD");
}
