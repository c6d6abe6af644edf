// Respire as an OpenClaw plugin. A revision would discard the model's answer, so the end of a turn is left alone.

import { Prompts } from "./respire.js";

/**
 * @typedef {{ sessionId?: string, sessionKey?: string }} Context
 * @typedef {object} Api
 * @property {unknown} pluginConfig
 * @property {(hook: string, handler: (event: { prompt: string }, context: Context) => unknown) => void} on
 */

const prompts = new Prompts();

export default {
  id: "respire",
  name: "Respire",
  /** @param {Api} api */
  register(api) {
    api.on("before_prompt_build", async ({ prompt }, { sessionId, sessionKey }) => {
      const session = sessionId ?? sessionKey ?? "";
      const { rules, context } = await prompts.answer({ session, options: api.pluginConfig }, prompt);
      // Both last for one prompt.
      return { appendSystemContext: rules, prependContext: context };
    });
  },
};
