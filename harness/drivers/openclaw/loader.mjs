// The plugin loader. It works as OpenClaw's gateway does, with conversation access allowed.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { LOGGER, missingPackage, needsNewerNode, partialStub, stubModules } from "../host_stubs.mjs";
import { callback, importPlugin, report } from "../protocol.mjs";

/** @typedef {{name: string, handler: (event: object, ctx: object) => any, timeoutMs?: number}} Hook */

/** The hooks that the gateway fires, but whose arguments and results have not been recorded. */
const UNRECORDED = [
  "agent_turn_prepare",
  "before_agent_run",
  "before_message_write",
  "llm_input",
  "llm_output",
  "model_call_ended",
  "model_call_started",
  "tool_result_persist",
];
/** The methods that register things which a scenario's turn never uses. */
const UNUSED_REGISTRATIONS = ["registerCli", "registerCommand", "registerGatewayMethod", "registerHttpRoute"];

/**
 * @param {import("../protocol.mjs").Load} order
 * @returns {Promise<Hook[]>}
 */
export async function load({ root, name: id, setup }) {
  stubModules({ "openclaw/plugin-sdk/plugin-entry": import.meta.resolve("./plugin-entry.mjs") });
  const source = join(root, setup.entry);
  const isInstalled = (missing = "") => ["openclaw", ...setup.dependencies].some((name) => `${missing}/`.startsWith(`${name}/`));
  // The host reads TypeScript with jiti, which accepts much that Node rejects.
  const isDriverLimitation = (/** @type {Error} */ error) =>
    /\.[cm]?ts$/.test(source) || isInstalled(missingPackage(error)) || error.message.includes("module 'openclaw/") || needsNewerNode(error);
  const module = await importPlugin(pathToFileURL(source).href, isDriverLimitation);
  if (!module) return [];
  const plugin = module.default?.default ?? module.default ?? module;

  /** @type {Hook[]} */
  const hooks = [];
  for (const registrationMode of ["full", "discovery", "discovery"]) {
    /** @type {string[]} */
    const dropped = [];
    const api = partialStub("api", {
      id,
      source,
      rootDir: root,
      registrationMode,
      pluginConfig: structuredClone(setup.config),
      logger: LOGGER,
      ...Object.fromEntries(UNUSED_REGISTRATIONS.map((name) => [name, () => {}])),
      /** @param {object & {name?: string}} tool */
      registerTool(tool) {
        if (typeof tool === "object" && !setup.tools.includes(tool.name)) dropped.push(`\`${tool.name}\``);
      },
      /** @type {(name: string, handler: Hook["handler"], options?: {timeoutMs?: number}) => void} */
      on(name, handler, options) {
        if (UNRECORDED.includes(name)) report("unsupported", { what: `the hook \`${name}\`` });
        if (registrationMode === "full") hooks.push({ name, handler, timeoutMs: options?.timeoutMs });
      },
    });
    const about = { event: /** @type {const} */ ("SessionStart"), name: "register", payload: { registrationMode } };
    const { ending, error } = await callback(about, () => (typeof plugin === "function" ? plugin(api) : plugin.register(api)));
    if (ending !== "returned") {
      report("refused", { why: `\`register\` ${ending === "threw" ? `throws ${error}` : "does not end"}` });
      return [];
    }
    if (dropped.length > 0) report("misread", { why: `the host drops ${dropped.join(", ")}: not in \`contracts.tools\`` });
  }
  return hooks;
}
