// The Node side of version 1 of the driver protocol. The manual's `host-protocol.md` describes it.

import { writeSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";

const CHANNEL = 3;
/** The time limit of a callback for which the host has no limit. */
const DEFAULT_LIMIT_MS = 60_000;
/** The model's answer to every prompt. */
export const REPLY = "Done.";
/** The orders whose method returns an answer. */
const QUESTIONS = ["inspect", "prepare", "read"];
const OPTIONAL_ORDERS = ["open", "close"];

/** @typedef {"SessionStart" | "UserPromptSubmit" | "PreToolUse" | "Stop" | "SessionEnd"} HookEvent */
/** @typedef {{root: string, name: string, home: string, project: string, setup: any}} Load */
/** @typedef {{session: string, resumed: boolean}} Open */
/** @typedef {{session: string, prompt: string, tool: string | null}} Turn */
/** @typedef {{ending: "returned" | "threw" | "timed-out", value?: any, error?: any}} Outcome */

// These globals are saved now, because a plugin may replace them.
const { stringify, parse } = JSON;
const { setTimeout, clearTimeout } = globalThis;
const now = Date.now;
let callbacks = 0;
let assumesWorst = true;
// Until `serve` is called, the socket does not keep the process alive.
const input = new Socket({ fd: CHANNEL, readable: true, writable: false }).unref();

/**
 * Sends one message to the harness. The write is synchronous, so it ends before the plugin can block or exit.
 * @param {string} is
 * @param {object} [fields]
 */
export function report(is, fields) {
  let unsent = Buffer.from(`${stringify({ is, ...fields })}\n`);
  while (unsent.length > 0) {
    try {
      unsent = unsent.subarray(writeSync(CHANNEL, unsent));
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
    }
  }
}

/**
 * Says that the host's behaviour is not known here. The scenario is then played for the worst and for the best case.
 * @param {string} question completes the sentence "it is not known ..."
 * @returns {boolean} whether to assume the worst case
 */
export function unknown(question) {
  report("unknown", { question });
  return assumesWorst;
}

/**
 * Reports plugin text that the model sees for the first time.
 * @param {"manifest" | "start" | "prompt" | "tool" | "reminder" | "late"} source
 * @param {string} text
 * @param {string} [framed] the text inside the host's wrapper
 */
export function seen(source, text, framed = text) {
  report("seen", { source, text, framed });
}

/** Reports that the prompt reached the model. */
export function asked() {
  report("asked", { at_ms: now() });
}

/**
 * Runs one of the plugin's callbacks and reports it as a hook run. A callback that times out keeps running.
 * @param {object} about
 * @param {HookEvent} about.event
 * @param {string} about.name
 * @param {unknown} [about.payload]
 * @param {number} [about.limitMs] the host's own limit, if it has one
 * @param {boolean} [about.awaited] whether the user's turn waits for it
 * @param {(value: any) => string} [about.textOf] the plugin's own text in what it returned
 * @param {() => unknown} run
 * @returns {Promise<Outcome>}
 */
export async function callback({ event, name, payload = {}, limitMs, awaited = true, textOf = () => "" }, run) {
  const id = ++callbacks;
  report("begin", { id, at_ms: now(), event, name, payload: stringify(payload), limit_ms: limitMs, awaited });
  let timer;
  /** @type {Outcome} */
  const outcome = await new Promise((settle) => {
    timer = setTimeout(settle, limitMs ?? DEFAULT_LIMIT_MS, { ending: "timed-out" });
    (async () => run())().then(
      (value) => settle({ ending: "returned", value }),
      (error) => settle({ ending: "threw", error }),
    );
  });
  clearTimeout(timer);
  const text = outcome.ending === "returned" ? textOf(outcome.value) : describe(outcome.error);
  report("end", { id, at_ms: now(), ending: outcome.ending, text });
  return outcome;
}

/**
 * Imports the plugin's entry file. A failure is reported as a refusal by the host, or as unsupported if the real host
 * would not fail.
 * @param {string} url
 * @param {(error: NodeJS.ErrnoException) => boolean} [isDriverLimitation] whether the real host would avoid this error
 * @returns {Promise<any>} the module, or `undefined`
 */
export async function importPlugin(url, isDriverLimitation = () => false) {
  const about = { event: /** @type {const} */ ("SessionStart"), name: "import" };
  const { ending, value, error } = await callback(about, () => import(url));
  if (ending === "threw" && typeof error?.message === "string" && isDriverLimitation(error)) {
    report("unsupported", { what: String(error) });
  } else if (ending !== "returned") {
    report("refused", { why: `importing it ${ending === "threw" ? `throws ${describe(error)}` : "does not end"}` });
  }
  return value;
}

/**
 * Returns the error, with the innermost file and line that belong to the plugin.
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  const drivers = new URL(".", import.meta.url).pathname;
  for (const line of String(error?.stack ?? "").split("\n")) {
    const place = /^\s+at .*\/([^/]+:\d+):\d+\)?$/.exec(line)?.[1];
    if (place && ![drivers, "node:", "node_modules"].some((part) => line.includes(part))) {
      return `${error} at ${place}`;
    }
  }
  return String(error ?? "");
}

/**
 * Returns when the plugin has no timer, child or request left, or after `limitMs`.
 * @param {number} limitMs
 * @returns {Promise<void>}
 */
export function waitUntilIdle(limitMs) {
  return new Promise((resolve) => {
    const finish = () => {
      input.ref();
      clearTimeout(timer);
      process.off("beforeExit", finish);
      resolve();
    };
    const timer = setTimeout(finish, limitMs).unref();
    process.once("beforeExit", finish);
    input.unref();
  });
}

/**
 * Runs the harness's orders until it closes the channel. Each order calls the method of `host` with its name.
 * @param {object} host
 * @param {(order: {root: string}) => unknown} [host.inspect]
 * @param {(order: {hook: any, step: any}) => unknown} [host.prepare]
 * @param {(order: {hook: any, step: any, output: any}) => unknown} [host.read]
 * @param {(order: Load) => unknown} [host.load]
 * @param {(order: Open) => unknown} [host.open]
 * @param {(order: Turn) => unknown} [host.turn]
 * @param {() => unknown} [host.close]
 */
export async function serve(host) {
  for await (const line of createInterface({ input: input.ref() })) {
    const order = parse(line);
    const method = host[/** @type {keyof typeof host} */ (order.do)];
    if (order.assume) assumesWorst = order.assume === "worst";
    try {
      if (!method && !OPTIONAL_ORDERS.includes(order.do)) throw new Error(`the script has no method \`${order.do}\``);
      const value = await Reflect.apply(method ?? (() => {}), host, [order]);
      if (QUESTIONS.includes(order.do)) report("answer", { value: value ?? null });
    } catch (error) {
      report("broken", { why: error instanceof Error ? error.stack : String(error) });
    }
    report("done");
  }
}
