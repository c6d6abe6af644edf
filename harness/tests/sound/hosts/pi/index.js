import { hook, reasonIn } from "./hook.js";

const says = (content) => ({ customType: "sound", content, display: false });
const id = (ctx) => ctx.sessionManager.getSessionId();

export default function sound(pi) {
  let greeting = "";
  pi.on("session_start", async (_, ctx) => {
    greeting = await hook("SessionStart", id(ctx));
  });
  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const text = [greeting, await hook("UserPromptSubmit", id(ctx), prompt)].join("\n").trim();
    greeting = "";
    return text ? { message: says(text) } : undefined;
  });
  pi.on("agent_before_settle", async (_, ctx) => {
    const reason = reasonIn(await hook("Stop", id(ctx)));
    if (reason) return { entries: [{ type: "custom_message", ...says(reason) }], continue: true };
  });
}
