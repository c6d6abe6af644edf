import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

import { hook } from "./hook.js";

const rules = new Map();

export default definePluginEntry({
  id: "sound",
  register(api) {
    api.on("before_prompt_build", async ({ prompt }, { sessionId }) => {
      const greeting = rules.has(sessionId) ? "" : await hook("SessionStart", sessionId);
      if (greeting) rules.set(sessionId, greeting.split("\n")[0]);
      const prependContext = await hook("UserPromptSubmit", sessionId, prompt);
      return { appendSystemContext: greeting || rules.get(sessionId), prependContext };
    });
  },
});
