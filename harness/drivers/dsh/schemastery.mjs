// Stands in for `@deepseek-ai/schemastery`. It fills in defaults. Scenarios give DSH only values of the right type.

import { partOf } from "../lending.mjs";

/** @typedef {(value: any) => any} Fill */

const WITHOUT_EFFECT = ["description", "comment", "role", "min", "max", "step", "pattern", "hidden"];

/**
 * @param {Fill} fill
 * @returns {Fill}
 */
function schema(fill = (value) => value) {
  /** @type {Fill} */
  const demand = (value) => {
    if (value === undefined) throw new TypeError("a required option has no value");
    return value;
  };
  const methods = {
    default: (/** @type {unknown} */ fallback) => schema((value) => fill(value ?? fallback)),
    required: (wanted = true) => schema((value) => (wanted ? demand(fill(value)) : fill(value))),
    "~standard": { validate: (/** @type {unknown} */ value) => ({ value: fill(value) }) },
    ...Object.fromEntries(WITHOUT_EFFECT.map((name) => [name, () => schema(fill)])),
  };
  return partOf("schemastery", Object.assign(fill.bind(null), methods));
}

/** @param {Record<string, Fill>} fields */
function object(fields) {
  return schema((given = {}) => {
    const filled = Object.entries(fields).map(([key, fill]) => [key, fill(given[key])]);
    return { ...given, ...Object.fromEntries(filled.filter(([, value]) => value !== undefined)) };
  });
}

const plain = ["any", "boolean", "const", "natural", "number", "percent", "string", "union"];

export default partOf("schemastery", {
  object,
  array: () => schema((value) => value ?? []),
  dict: () => schema((value) => value ?? {}),
  ...Object.fromEntries(plain.map((name) => [name, () => schema()])),
});
