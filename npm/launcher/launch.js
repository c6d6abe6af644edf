// The launcher. It starts a prebuilt program from this platform's package, and ends in the same way as that program.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { PLATFORMS, fileOf, packageOf } from "./platforms.js";

const require = createRequire(import.meta.url);

/** The exit code for a program that cannot start. Node's own code, 1, would mean that the plugin failed. */
const CANNOT_START = 2;

/** @type {NodeJS.Signals[]} */
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * Prints why the program cannot start, and exits.
 * @param {string} reason
 * @returns {never}
 */
function refuse(reason) {
  console.error(`error: ${reason}`);
  process.exit(CANNOT_START);
}

/**
 * Returns the path of a program in this platform's package.
 * @param {string} program
 * @returns {string}
 */
function find(program) {
  const platform = `${process.platform}-${process.arch}`;
  const file = fileOf(program, platform);
  if (file === undefined) {
    refuse(`${program} does not run on Windows. Install Node in WSL (\`wsl --install\`), and run the same command there.`);
  }
  if (!PLATFORMS.includes(platform)) {
    refuse(`${program} has no build for ${platform}, only for ${PLATFORMS.join(", ")}. Build it from source with \`cargo install\`.`);
  }

  const name = packageOf(platform);
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    refuse(
      `the package ${name}, which holds ${program}, is not installed. Run \`npm install --include=optional\`. ` +
        "If node_modules or package-lock.json came from another platform, delete both first.",
    );
  }
  const wanted = require(fileURLToPath(new URL("package.json", import.meta.url))).version;
  const found = require(manifest).version;
  if (found !== wanted) {
    refuse(`the package ${name} has version ${found}, but respire-conform has ${wanted}. Install respire-conform again.`);
  }
  return join(dirname(manifest), "bin", file);
}

/**
 * Runs a program with this process's arguments, input and output.
 * @param {string} program
 * @returns {void}
 */
export function launch(program) {
  const path = find(program);
  for (const signal of FORWARDED_SIGNALS) {
    process.on(signal, () => {
      // On Windows, the console sends Ctrl-C to the program too, and `kill` would leave it no time to clean up.
      if (process.platform !== "win32") {
        child.kill(signal);
      }
    });
  }

  const child = spawn(path, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) => refuse(`cannot start ${path}: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (signal === null) {
      process.exit(code ?? CANNOT_START);
    }
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
    // Node survives some signals, such as SIGPIPE. This is the code that a shell gives for them.
    process.exit(128 + constants.signals[signal]);
  });
}
