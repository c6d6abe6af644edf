// The Respire plugin for OpenClaw. There is no end-of-turn reminder, because it would discard the model's answer.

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
      // The host keeps both fields for one prompt only.
      return { appendSystemContext: rules, prependContext: context };
    });
  },
};
