// Builds the files of a release: the launcher's tarball, one tarball for each platform, SOURCES and SHA256SUMS.
//
// Usage: node npm/pack.js PROGRAMS OUTPUT
// PROGRAMS has one folder of built programs for each platform to pack, such as `linux-x64`.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { PLATFORMS, PROGRAMS, fileOf, packageOf } from "./launcher/platforms.js";

const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * Returns a fact about the sources from the action's script, which later looks for a release by the same facts.
 * @param {"version" | "digest"} fact
 * @returns {string}
 */
function askAction(fact) {
  return execFileSync("bash", [join(root, "action/install.sh"), fact], { encoding: "utf8" }).trim();
}

const version = askAction("version");

/**
 * Writes a folder's package.json, packs the folder into `output`, and returns the tarball's name.
 * @param {string} folder
 * @param {{name: string} & Record<string, unknown>} fields
 * @param {string} output
 * @returns {string}
 */
function pack(folder, fields, output) {
  /** @type {Record<string, unknown>} */
  const manifest = { ...fields, version };
  // npm checks the provenance of a package against this field.
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env;
  if (server && repository) {
    manifest.repository = { type: "git", url: `git+${server}/${repository}.git` };
  }
  fs.writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const options = ["--loglevel=error", "--no-update-notifier", "--pack-destination", output];
  return execFileSync("npm", ["pack", ...options], { cwd: folder, encoding: "utf8" }).trim();
}

/**
 * Fills `folder` with the launcher, and returns the fields of its package.
 * @param {string} folder
 */
function stageLauncher(folder) {
  fs.cpSync(join(root, "npm/launcher"), folder, { recursive: true });
  return {
    name: "respire-conform",
    description: "A release gate for Respire's coding-agent plugins",
    type: "module",
    engines: { node: ">=20" },
    bin: Object.fromEntries(PROGRAMS.map((program) => [program, `bin/${program}.js`])),
    optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [packageOf(platform), version])),
  };
}

/**
 * Fills `folder` with the programs in `built`, and returns the fields of the platform's package.
 * @param {string} folder
 * @param {string} platform
 * @param {string} built
 */
function stagePlatform(folder, platform, built) {
  if (!PLATFORMS.includes(platform)) {
    throw new Error(`${built} is not named after a platform; the platforms are ${PLATFORMS.join(", ")}`);
  }
  fs.mkdirSync(join(folder, "bin"), { recursive: true });
  for (const program of PROGRAMS) {
    const file = fileOf(program, platform);
    if (file !== undefined) {
      fs.copyFileSync(join(built, file), join(folder, "bin", file));
      // A workflow's artifacts lose their modes.
      fs.chmodSync(join(folder, "bin", file), 0o755);
    }
  }
  const [os, cpu] = platform.split("-");
  return {
    name: packageOf(platform),
    description: `The programs of respire-conform for ${platform}`,
    os: [os],
    cpu: [cpu],
    // Yarn otherwise keeps the programs in a zip, from which they cannot start.
    preferUnplugged: true,
  };
}

/**
 * Writes every file of the release to `output`.
 * @param {string} programs
 * @param {string} output
 * @param {string} scratch
 * @returns {void}
 */
function packRelease(programs, output, scratch) {
  const platforms = fs.readdirSync(programs);
  if (platforms.length === 0) {
    throw new Error(`${programs} has no folder of programs`);
  }
  fs.mkdirSync(output, { recursive: true });
  const files = [];
  for (const platform of platforms) {
    const folder = join(scratch, platform);
    files.push(pack(folder, stagePlatform(folder, platform, join(programs, platform)), output));
  }
  const launcher = join(scratch, "launcher");
  files.push(pack(launcher, stageLauncher(launcher), output));

  let checksums = "";
  for (const file of files) {
    const digest = createHash("sha256").update(fs.readFileSync(join(output, file))).digest("hex");
    checksums += `${digest}  ${file}\n`;
    console.log(join(output, file));
  }
  fs.writeFileSync(join(output, "SHA256SUMS"), checksums);
  fs.writeFileSync(join(output, "SOURCES"), `${askAction("digest")}\n`);
}

const paths = process.argv.slice(2);
if (paths.length !== 2) {
  console.error("usage: node npm/pack.js PROGRAMS OUTPUT");
  process.exit(2);
}
const scratch = fs.mkdtempSync(join(tmpdir(), "respire-conform-pack-"));
try {
  packRelease(paths[0], resolve(paths[1]), scratch);
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
} finally {
  fs.rmSync(scratch, { recursive: true });
}
