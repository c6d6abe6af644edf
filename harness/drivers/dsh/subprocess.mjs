// A stub of DSH's `subprocess` service.

import { spawn as start } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

import { partialStub } from "../host_stubs.mjs";

/** The environment variables that DSH does not pass on to a child. */
const HIDDEN_VARIABLES = /KEY|PASSWORD|SECRET|TOKEN|^DSH_/i;

/**
 * @typedef {object} Request
 * @property {string[]} argv
 * @property {string} cwd
 * @property {Record<string, string>} [env]
 * @property {{stdin: "ignore" | {data: string}, stdout: {maxBytes: number}, stderr: {maxBytes: number}}} stdio
 * @property {number} graceMs
 * @property {AbortSignal} [signal]
 */

/** @param {string} path */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** @param {string} name */
async function resolveExecutable(name) {
  const folders = name.includes("/") ? [""] : (process.env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => resolve(folder, name)).find(isProgram);
  if (!found) throw new Error(`${name} was not found`);
  return found;
}

/**
 * Collects the last `maxBytes` bytes of a stream.
 * @param {import("node:stream").Readable} stream
 * @param {{maxBytes: number}} limit
 */
function collect(stream, { maxBytes }) {
  let kept = Buffer.alloc(0);
  let lossy = false;
  stream.on("data", (chunk) => {
    lossy ||= kept.length + chunk.length > maxBytes;
    kept = Buffer.concat([kept, chunk]).subarray(-maxBytes);
  });
  return { readFrom: (/** @type {number} */ offset) => ({ text: kept.subarray(offset).toString(), lossy }) };
}

/** @param {Request} request */
function spawn({ argv, cwd, env, stdio, graceMs, signal }) {
  const inherited = Object.entries(process.env).filter(([name]) => !HIDDEN_VARIABLES.test(name));
  const child = start(argv[0], argv.slice(1), { cwd, env: { ...Object.fromEntries(inherited), ...env }, detached: true });
  child.stdin.on("error", () => {}).end(stdio.stdin === "ignore" ? undefined : stdio.stdin.data);
  const done = once(child, "close").then(([exitCode, signal]) => ({ exitCode, signal }));
  const gone = done.then(
    () => true,
    () => true,
  );
  /** @param {NodeJS.Signals} name */
  const signalGroup = (name) => {
    try {
      return child.pid !== undefined && process.kill(-child.pid, name);
    } catch {
      return false;
    }
  };
  const terminate = () => {
    if (signalGroup("SIGTERM")) setTimeout(signalGroup, graceMs, "SIGKILL").unref();
  };
  signal?.addEventListener("abort", terminate);
  void gone.then(() => signal?.removeEventListener("abort", terminate));
  return partialStub("subprocess.spawn()", {
    pid: child.pid,
    done,
    collected: { stdout: collect(child.stdout, stdio.stdout), stderr: collect(child.stderr, stdio.stderr) },
    terminate,
    waitForExit: (/** @type {AbortSignal | undefined} */ abortSignal) =>
      abortSignal ? Promise.race([gone, once(abortSignal, "abort").then(() => false)]) : gone,
  });
}

export const subprocess = partialStub("subprocess", {
  resolveExecutable,
  spawn,
  terminalEnvironment: async () => ({ platform: "posix" }),
});
