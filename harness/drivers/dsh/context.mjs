// The `ctx` that DSH hands a plugin, and what the plugin registers on it.

import { LOGGER, partOf } from "../lending.mjs";
import { report } from "../protocol.mjs";
import { subprocess } from "./subprocess.mjs";

/** @typedef {(...args: any[]) => any} Listener */

export const registered = {
  /** @type {{name: string, listener: Listener}[]} */
  listeners: [],
  /** @type {Listener[]} */
  guards: [],
  /** @type {{text: string}[]} */
  sections: [],
  /** @type {unknown[]} */
  disposers: [],
};

/**
 * Returns the function that takes it back.
 * @template T
 * @param {T[]} list
 * @param {T} item
 */
function add(list, item) {
  list.push(item);
  return () => void (list.includes(item) && list.splice(list.indexOf(item), 1));
}

/** @param {{text: string}} section */
function section(section) {
  // DSH fails the turn for an unknown `{{name}}`. Which names it knows, and whether 0.2 can be told not to, is not known.
  if (typeof section.text !== "string" || /\{\{.*\}\}/.test(section.text)) {
    report("unsupported", { what: "a system prompt section that is computed or holds `{{name}}`" });
  }
  return add(registered.sections, section);
}

/** @param {string} project */
export function services(project) {
  return {
    agents: partOf("agents", {}),
    subprocess,
    systemPrompt: partOf("systemPrompt", { section }),
    tools: partOf("tools", { guard: (/** @type {Listener} */ guard) => add(registered.guards, guard) }),
    workingDirectory: partOf("workingDirectory", { ensure: async () => project }),
  };
}

/** @param {Record<string, unknown>} offered */
export function context(offered) {
  return partOf("ctx", {
    ...offered,
    get: (/** @type {string} */ name) => offered[name],
    on: (/** @type {string} */ name, /** @type {Listener} */ listener) => add(registered.listeners, { name, listener }),
    effect: (/** @type {Listener} */ start) => add(registered.disposers, start()),
    logger: Object.assign(() => LOGGER, LOGGER),
  });
}
