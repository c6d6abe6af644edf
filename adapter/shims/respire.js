// The code that all JavaScript shims share. It runs the adapter's hooks, and never throws or rejects.

import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const [PROGRAM, ...ARGUMENTS] =
  process.platform === "win32"
    ? [fileURLToPath(new URL("bin/respire-adapter.exe", import.meta.url))]
    : ["/bin/sh", fileURLToPath(new URL("respire.sh", import.meta.url))];
// The time after which a stuck adapter is killed. It normally stops by itself after 8 s. Every host allows longer.
const DEADLINE_MS = 12_000;

/**
 * @typedef {object} Invocation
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
 * Runs one hook of the adapter and returns its answer.
 * @param {"session-start" | "prompt" | "stop"} hook
 * @param {Invocation} invocation
 * @param {string} [prompt]
 * @returns {Promise<Answer>} empty if anything went wrong
 */
export async function run(hook, { session, options, cwd, signal }, prompt) {
  try {
    const payload = JSON.stringify({ session_id: session, prompt, options });
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const child = spawn(PROGRAM, [...ARGUMENTS, "hook", hook], {
        cwd,
        signal,
        stdio: ["pipe", "pipe", "ignore"],
        windowsHide: true,
      });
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
      // A write error is ignored, because a launcher that cannot start the adapter answers without reading.
      child.stdin.on("error", () => {}).end(payload);
    });
    return JSON.parse(output || "{}") ?? {};
  } catch {
    return {};
  }
}

/** The prompt handler for a host that has no session-start event. The first prompt starts the session. */
export class Prompts {
  /** @type {Map<string, string | undefined>} */
  #rules = new Map();

  /**
   * @param {Invocation} invocation
   * @param {string} prompt
   * @returns {Promise<Answer & { first: boolean }>} with the session's rules every time
   */
  async answer(invocation, prompt) {
    const first = !this.#rules.has(invocation.session);
    // The two hooks run at the same time, so that the user waits only once for an engine that does not answer.
    const [start, answer] = await Promise.all([
      first ? run("session-start", invocation) : undefined,
      run("prompt", invocation, prompt),
    ]);
    if (start && !invocation.signal?.aborted) this.#rules.set(invocation.session, start.rules);
    return { first, rules: this.#rules.get(invocation.session), context: paragraphs(start?.context, answer.context) };
  }
}

/**
 * Joins the texts that are not empty. Returns `undefined` if there are none.
 * @param {(string | undefined)[]} texts
 * @returns {string | undefined}
 */
export function paragraphs(...texts) {
  return texts.filter(Boolean).join("\n\n") || undefined;
}
