// A stub of `@deepseek-ai/schemastery`. It only fills in defaults, because scenarios give DSH values of the right type.

import { partialStub } from "../host_stubs.mjs";

/** @typedef {(value: any) => any} Fill */

const WITHOUT_EFFECT = ["description", "comment", "role", "min", "max", "step", "pattern", "hidden"];

/**
 * @param {Fill} fill
 * @returns {Fill}
 */
function schema(fill = (value) => value) {
  /** @type {Fill} */
  const requireValue = (value) => {
    if (value === undefined) throw new TypeError("a required option has no value");
    return value;
  };
  const methods = {
    default: (/** @type {unknown} */ fallback) => schema((value) => fill(value ?? fallback)),
    required: (wanted = true) => schema((value) => (wanted ? requireValue(fill(value)) : fill(value))),
    "~standard": { validate: (/** @type {unknown} */ value) => ({ value: fill(value) }) },
    ...Object.fromEntries(WITHOUT_EFFECT.map((name) => [name, () => schema(fill)])),
  };
  return partialStub("schemastery", Object.assign(fill.bind(null), methods));
}

/** @param {Record<string, Fill>} fields */
function object(fields) {
  return schema((given = {}) => {
    const filled = Object.entries(fields).map(([key, fill]) => [key, fill(given[key])]);
    return { ...given, ...Object.fromEntries(filled.filter(([, value]) => value !== undefined)) };
  });
}

const plain = ["any", "boolean", "const", "natural", "number", "percent", "string", "union"];

export default partialStub("schemastery", {
  object,
  array: () => schema((value) => value ?? []),
  dict: () => schema((value) => value ?? {}),
  ...Object.fromEntries(plain.map((name) => [name, () => schema()])),
});
