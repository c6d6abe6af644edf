// What a Node driver lends a plugin in the host's place: packages, and objects of which it has only a part.

import { register } from "node:module";

import { report } from "./protocol.mjs";

/**
 * Lets the plugin import the host's packages, unless it brings its own.
 * @param {Record<string, string>} packages the URL of the stand-in for each specifier
 */
export function lend(packages) {
  register("./resolver.mjs", { parentURL: import.meta.url, data: packages });
}

/**
 * An object of the host's. The real one has more members, so reaching for another leaves the verdict open.
 * @template {object} T
 * @param {string} name
 * @param {T} members
 * @returns {T}
 */
export function partOf(name, members) {
  return new Proxy(members, {
    get(target, key) {
      // `await` and `JSON.stringify` look for these on anything.
      if (typeof key === "string" && !(key in target) && key !== "then" && key !== "toJSON") {
        report("unsupported", { what: `\`${name}.${key}\`` });
      }
      return Reflect.get(target, key);
    },
  });
}

/**
 * Whether an import failed only because this Node is older than the host's.
 * @param {NodeJS.ErrnoException} error
 */
export function needsNewerNode(error) {
  return error.code === "ERR_UNKNOWN_BUILTIN_MODULE" || error.message.includes("module 'node:");
}

/** @param {NodeJS.ErrnoException} error */
export function missingPackage(error) {
  return /^Cannot find (?:package|module) '([^/.][^']*)'/.exec(error.message)?.[1];
}

export const LOGGER = { debug: console.error, info: console.error, warn: console.error, error: console.error };
