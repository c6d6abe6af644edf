// The Node module hooks that `host_stubs.mjs` registers.

/** @type {Record<string, string>} */
let stubs = {};

/** @type {import("node:module").InitializeHook<Record<string, string>>} */
export function initialize(packages) {
  stubs = packages;
}

/**
 * Resolves an import, and uses a stub if the package is not found.
 * `from:<URL> <specifier>` resolves the specifier as a module at that URL would.
 * @type {import("node:module").ResolveHook}
 */
export async function resolve(specifier, context, next) {
  const [, parentURL, wanted] = /^from:(\S+) (.+)$/.exec(specifier) ?? [];
  try {
    return await (wanted ? next(wanted, { ...context, parentURL }) : next(specifier, context));
  } catch (error) {
    if (!Object.hasOwn(stubs, specifier)) throw error;
    return { url: stubs[specifier], shortCircuit: true };
  }
}
