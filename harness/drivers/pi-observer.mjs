// Two Pi extensions, loaded before and after the plugin, so that their handlers enclose the plugin's.
// They tell the harness through `ui.notify`, which RPC mode prints in order with everything else.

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
/** Between two pieces of work, nothing may be pending for a moment. */
const QUIET_POLLS = 3;
/** Work that goes on for longer is left running, as by a user who types the next prompt. */
const BACKGROUND_MS = 7000;

/** @type {(context: Context, note: object) => void} */
const tell = (context, note) => context.ui.notify(JSON.stringify({ observer: { ...note, at_ms: Date.now() } }));
const pending = () => process.getActiveResourcesInfo().length;

/** Marks an event that no handler has looked at. The two extensions share no module state. */
const UNREAD = Symbol.for("respire-conform.unread");

/**
 * Pi does not say who handles an event, but a tool handler has to read the call.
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
    pi.on(name, (event, context) => void tell(context, { is: "begin", name, system: name === "before_agent_start" ? event.systemPrompt : undefined }));
  }
}

/** @param {Pi} pi */
export function after(pi) {
  for (const name of EVENTS) pi.on(name, (event, context) => void tell(context, { is: "end", name, unread: event[UNREAD] }));
  // A scenario's command is only there for the plugin to see.
  pi.on("tool_call", () => ({ block: true, reason: "Not run." }));

  // Says when the process has no more timers, children and requests than it had before the prompt.
  let atRest = 0;
  pi.on("input", () => void (atRest = pending()));
  /** @type {NodeJS.Timeout | undefined} */
  let poll;
  // A plugin may start another run of its own.
  pi.on("agent_start", () => clearInterval(poll));
  pi.on("agent_settled", (_, context) => {
    const deadline = Date.now() + BACKGROUND_MS;
    let quiet = 0;
    poll = setInterval(() => {
      quiet = pending() <= atRest ? quiet + 1 : 0;
      if (quiet < QUIET_POLLS && Date.now() < deadline) return;
      clearInterval(poll);
      tell(context, { is: "idle" });
    }, POLL_MS).unref();
  });
}
