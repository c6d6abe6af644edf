// Two Pi extensions that observe the plugin. One is loaded before it and one after, so their handlers enclose its own.
// They report to the harness through `ui.notify`, which RPC mode prints in order with the other output.

/**
 * @typedef {{ui: {notify(text: string): void}}} Context
 * @typedef {{on(event: string, handler: (event: any, context: Context) => unknown): void}} Pi
 */

const EVENTS = [
  "session_start",
  "input",
  "before_agent_start",
  "context",
  "tool_call",
  "turn_end",
  "agent_end",
  "agent_before_settle",
  "agent_settled",
  "session_shutdown",
];
const POLL_MS = 15;
/** The number of quiet polls in a row that count as idle. One is too few, because work can pause for a moment. */
const QUIET_POLLS = 3;
/** The longest wait for background work. After that it keeps running, as when a user types the next prompt. */
const BACKGROUND_MS = 7000;

/** @type {(context: Context, note: object) => void} */
const notify = (context, note) => context.ui.notify(JSON.stringify({ observer: { ...note, at_ms: Date.now() } }));
const pending = () => process.getActiveResourcesInfo().length;

/** The mark on an event that no handler has read. It is global, because the two extensions share no module state. */
const UNREAD = Symbol.for("respire-conform.unread");

/**
 * Records whether a handler reads a tool call. Pi does not say who handles an event, but a tool handler must read it.
 * @param {any} event
 */
function watchReading(event) {
  event[UNREAD] = true;
  for (const key of ["toolName", "input"]) {
    let value = event[key];
    const get = () => {
      event[UNREAD] = false;
      return value;
    };
    /** @param {unknown} other */
    const set = (other) => {
      value = other;
    };
    Object.defineProperty(event, key, { get, set });
  }
}

/** @param {Pi} pi */
export function before(pi) {
  pi.on("tool_call", watchReading);
  for (const name of EVENTS) {
    pi.on(name, (event, context) => {
      const system = name === "before_agent_start" ? event.systemPrompt : undefined;
      notify(context, { is: "begin", name, system });
    });
  }
}

/** @param {Pi} pi */
export function after(pi) {
  for (const name of EVENTS) {
    pi.on(name, (event, context) => {
      notify(context, { is: "end", name, unread: event[UNREAD] });
    });
  }
  // A scenario's command is shown to the plugin and must never run.
  pi.on("tool_call", () => ({ block: true, reason: "Not run." }));

  // The process is reported as idle when it has no more timers, children and requests than before the prompt.
  let pendingBeforePrompt = 0;
  pi.on("input", () => {
    pendingBeforePrompt = pending();
  });
  /** @type {NodeJS.Timeout | undefined} */
  let poll;
  // A plugin may start another run of its own.
  pi.on("agent_start", () => clearInterval(poll));
  pi.on("agent_settled", (_, context) => {
    const deadline = Date.now() + BACKGROUND_MS;
    let quiet = 0;
    poll = setInterval(() => {
      quiet = pending() <= pendingBeforePrompt ? quiet + 1 : 0;
      if (quiet < QUIET_POLLS && Date.now() < deadline) return;
      clearInterval(poll);
      notify(context, { is: "idle" });
    }, POLL_MS).unref();
  });
}
