// A stub of `openclaw/plugin-sdk/plugin-entry`.

/**
 * @template T
 * @param {T} entry
 */
export function definePluginEntry(entry) {
  return entry;
}
