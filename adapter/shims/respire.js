// What every JavaScript shim shares: running one hook of the adapter. Nothing here throws or rejects.

import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const LAUNCHER = fileURLToPath(new URL("respire.sh", import.meta.url));
// The program gives up by itself after 8 s. This is for one that is stuck, and is below every host's limit.
const DEADLINE_MS = 12_000;

/**
 * @typedef {object} Occasion
 * @property {string} session
 * @property {unknown} [options] the host's options for this plugin
 * @property {string} [cwd]
 * @property {AbortSignal} [signal] the host's cancellation
 *
 * @typedef {object} Answer
 * @property {string} [rules] what the model should know for the whole session
 * @property {string} [context] what the model should read now
 * @property {string} [reminder] the text that starts one more model round
 */

/**
 * @param {"session-start" | "prompt" | "stop"} hook
 * @param {Occasion} occasion
 * @param {string} [prompt]
 * @returns {Promise<Answer>} empty if anything went wrong
 */
export async function run(hook, { session, options, cwd, signal }, prompt) {
  try {
    const payload = JSON.stringify({ session_id: session, prompt, options });
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const child = spawn("/bin/sh", [LAUNCHER, "hook", hook], { cwd, signal, stdio: ["pipe", "pipe", "ignore"] });
      const deadline = setTimeout(() => {
        // SIGTERM lets the program end the engine's process group.
        child.kill();
        resolve("");
      }, DEADLINE_MS).unref();
      let text = "";
      child.on("error", reject).on("close", () => {
        clearTimeout(deadline);
        resolve(text);
      });
      child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      // A launcher that gives up answers without reading.
      child.stdin.on("error", () => {}).end(payload);
    });
    return JSON.parse(output || "{}") ?? {};
  } catch {
    return {};
  }
}

/** Prompts on a host that has no event for the start of a session: the first prompt starts it. */
export class Prompts {
  /** @type {Map<string, string | undefined>} */
  #rules = new Map();

  /**
   * @param {Occasion} occasion
   * @param {string} prompt
   * @returns {Promise<Answer & { first: boolean }>} with the session's rules every time
   */
  async answer(occasion, prompt) {
    const first = !this.#rules.has(occasion.session);
    // Side by side, so that a silent engine costs the user one wait.
    const [start, answer] = await Promise.all([
      first ? run("session-start", occasion) : undefined,
      run("prompt", occasion, prompt),
    ]);
    if (start && !occasion.signal?.aborted) this.#rules.set(occasion.session, start.rules);
    return { first, rules: this.#rules.get(occasion.session), context: paragraphs(start?.context, answer.context) };
  }
}

/**
 * @param {(string | undefined)[]} texts
 * @returns {string | undefined}
 */
export function paragraphs(...texts) {
  return texts.filter(Boolean).join("\n\n") || undefined;
}
