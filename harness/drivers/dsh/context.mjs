// The `ctx` object that DSH passes to a plugin, and what the plugin registers on it.

import { LOGGER, partialStub } from "../host_stubs.mjs";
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
 * Adds an item to a list, and returns a function that removes it again.
 * @template T
 * @param {T[]} list
 * @param {T} item
 */
function add(list, item) {
  list.push(item);
  return () => {
    if (list.includes(item)) list.splice(list.indexOf(item), 1);
  };
}

/** @param {{text: string}} section */
function section(section) {
  // DSH fails the turn for an unknown `{{name}}`. We do not know which names it accepts, or whether version 0.2 can
  // switch this check off.
  if (typeof section.text !== "string" || /\{\{.*\}\}/.test(section.text)) {
    report("unsupported", { what: "a system prompt section that is computed or holds `{{name}}`" });
  }
  return add(registered.sections, section);
}

/** @param {string} project */
export function services(project) {
  return {
    agents: partialStub("agents", {}),
    subprocess,
    systemPrompt: partialStub("systemPrompt", { section }),
    tools: partialStub("tools", { guard: (/** @type {Listener} */ guard) => add(registered.guards, guard) }),
    workingDirectory: partialStub("workingDirectory", { ensure: async () => project }),
  };
}

/** @param {Record<string, unknown>} offered */
export function context(offered) {
  return partialStub("ctx", {
    ...offered,
    get: (/** @type {string} */ name) => offered[name],
    on: (/** @type {string} */ name, /** @type {Listener} */ listener) => add(registered.listeners, { name, listener }),
    effect: (/** @type {Listener} */ start) => add(registered.disposers, start()),
    logger: Object.assign(() => LOGGER, LOGGER),
  });
}
