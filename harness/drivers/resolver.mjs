// Node's module hooks for `lending.mjs`.

/** @type {Record<string, string>} */
let lent = {};

/** @type {import("node:module").InitializeHook<Record<string, string>>} */
export function initialize(packages) {
  lent = packages;
}

/**
 * `from:<URL> <specifier>` is the specifier as a module at that URL would import it.
 * @type {import("node:module").ResolveHook}
 */
export async function resolve(specifier, context, next) {
  const [, parentURL, wanted] = /^from:(\S+) (.+)$/.exec(specifier) ?? [];
  try {
    return await (wanted ? next(wanted, { ...context, parentURL }) : next(specifier, context));
  } catch (error) {
    if (!Object.hasOwn(lent, specifier)) throw error;
    return { url: lent[specifier], shortCircuit: true };
  }
}
