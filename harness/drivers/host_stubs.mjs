// Stubs of the host's packages and objects, which a Node driver gives to a plugin.

import { register } from "node:module";

import { report } from "./protocol.mjs";

/**
 * Lets the plugin import the host's packages, unless it brings its own.
 * @param {Record<string, string>} packages the URL of the stub for each specifier
 */
export function stubModules(packages) {
  register("./resolver.mjs", { parentURL: import.meta.url, data: packages });
}

/**
 * Returns a stub of one of the host's objects. The real object has more members, so the use of a missing member is
 * reported as unsupported, and the verdict stays open.
 * @template {object} T
 * @param {string} name
 * @param {T} members
 * @returns {T}
 */
export function partialStub(name, members) {
  return new Proxy(members, {
    get(target, key) {
      // `await` and `JSON.stringify` look for `then` and `toJSON` on every object.
      if (typeof key === "string" && !(key in target) && key !== "then" && key !== "toJSON") {
        report("unsupported", { what: `\`${name}.${key}\`` });
      }
      return Reflect.get(target, key);
    },
  });
}

/**
 * Returns whether an import failed only because this Node is older than the host's.
 * @param {NodeJS.ErrnoException} error
 */
export function needsNewerNode(error) {
  return error.code === "ERR_UNKNOWN_BUILTIN_MODULE" || error.message.includes("module 'node:");
}

/**
 * Returns the name of the package that an import could not find, if that is the error.
 * @param {NodeJS.ErrnoException} error
 */
export function missingPackage(error) {
  return /^Cannot find (?:package|module) '([^/.][^']*)'/.exec(error.message)?.[1];
}

export const LOGGER = { debug: console.error, info: console.error, warn: console.error, error: console.error };
