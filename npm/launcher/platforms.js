// The platforms that have prebuilt programs, and the package that holds the programs of each.

export const PROGRAMS = ["respire-conform", "respire-adapter", "fake-rsrs"];

/** Each name is Node's `process.platform` and `process.arch`. */
export const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64", "win32-arm64"];

/**
 * Returns the name of the package that holds a platform's programs.
 * @param {string} platform
 * @returns {string}
 */
export function packageOf(platform) {
  return `@respire-conform/${platform}`;
}

/**
 * Returns the name of a program's file, or nothing if the program does not run on this platform.
 * @param {string} program
 * @param {string} platform
 * @returns {string | undefined}
 */
export function fileOf(program, platform) {
  if (!platform.startsWith("win32-")) {
    return program;
  }
  return program === "respire-conform" ? undefined : `${program}.exe`;
}
