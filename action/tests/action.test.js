// The action's scripts, with a local server in the place of the repository's releases.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { test } from "node:test";
import { emptyFolder, expectExit, platform, programsTarball, release, root, version, writeScript } from "../../npm/tests/support.js";

/** Serves the release until the test ends. `changes` gives a file another text, or a status code in its place. */
async function serve(context, changes = {}) {
  const server = createServer((request, response) => {
    const name = basename(request.url);
    // GitHub redirects each download too.
    if (request.url === `/v${version}/${name}`) {
      response.writeHead(302, { location: `/files/${name}` }).end();
    } else if (request.url !== `/files/${name}`) {
      response.writeHead(404).end();
    } else if (typeof changes[name] === "number") {
      response.writeHead(changes[name]).end();
    } else {
      response.end(changes[name] ?? fs.readFileSync(join(release, name)));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Returns a new job: its folder, the place of its program, and a function that runs one script of the action. */
function newJob(releases) {
  const cwd = emptyFolder();
  const runner = {
    ...process.env,
    PATH: `${cwd}/tools:${process.env.PATH}`,
    no_proxy: "127.0.0.1",
    RUNNER_TEMP: cwd,
    GITHUB_JOB: "gate",
    GITHUB_OUTPUT: join(cwd, "output"),
    GITHUB_STEP_SUMMARY: join(cwd, "summary.md"),
    GATE_RELEASES: releases,
  };
  fs.mkdirSync(join(cwd, "tools"));
  fs.mkdirSync(join(cwd, "respire-conform/bin"), { recursive: true });
  const step = (code, [script, ...args], inputs = {}) =>
    expectExit(code, ["bash", join(root, "action", script), ...args], { cwd, env: { ...runner, ...inputs } });
  return { cwd, program: join(cwd, "respire-conform/bin/respire-conform"), step };
}

const DOWNLOAD = ["install.sh", "download"];

test("the released program is green on the adapter and red on several broken plugins", async (context) => {
  const { cwd, step } = newJob(await serve(context));
  assert.equal(await step(0, DOWNLOAD), "found=true\n");
  await expectExit(0, [join(cwd, "respire-conform/bin/respire-adapter"), "package", "--host", "kimi", "a plugin"], { cwd });
  await expectExit(0, ["tar", "-czf", "release.tgz", "a plugin"], { cwd });
  await step(0, ["gate.sh"], { GATE_PLUGIN: "release.tgz", GATE_STRICT: "true" });

  for (const name of ["first", "second"]) {
    fs.mkdirSync(join(cwd, "plugins", name), { recursive: true });
    fs.writeFileSync(join(cwd, "plugins", name, "kimi.plugin.json"), "{");
  }
  const log = await step(1, ["gate.sh"], { GATE_PLUGIN: "plugins/*", GATE_HOST: "kimi" });
  assert.equal(log.match(/^::error .*title=fail package\.loads/gm)?.length, 2, log);
  for (const report of ["summary.md", "respire-conform/report.html"]) {
    const text = fs.readFileSync(join(cwd, report), "utf8");
    for (const words of [/not conformant/, /first on kimi/i, /second on kimi/i]) {
      assert.match(text, words);
    }
  }
});

for (const [fault, changes, message] of [
  ["a wrong checksum", { SHA256SUMS: `${"0".repeat(64)}  ${programsTarball}\n` }, /but the release lists 0{64}/],
  ["a changed tarball", { [programsTarball]: "something else" }, /has the checksum/],
  ["an unlisted tarball", { SHA256SUMS: "" }, /but the release lists none/],
  ["a release with no checksums", { SHA256SUMS: 404 }, /cannot be checked/],
  ["an error of the server", { SOURCES: 403 }, /the server answered 403/],
]) {
  test(`${fault} stops the job`, async (context) => {
    const { program, step } = newJob(await serve(context, changes));
    assert.match(await step(2, DOWNLOAD), message);
    assert.ok(!fs.existsSync(program));
  });
}

test("the program is built when no release has these sources and this platform", async (context) => {
  const cases = [{ SOURCES: 404 }, { SOURCES: "other sources" }, { [programsTarball]: 404 }];
  for (const releases of ["", ...(await Promise.all(cases.map((changes) => serve(context, changes))))]) {
    const { cwd, program, step } = newJob(releases);
    writeScript(program, "echo a program of another version");
    writeScript(join(cwd, "tools/getconf"), "echo glibc 2.28");
    writeScript(join(cwd, "tools/cargo"), 'echo cargo "$@"');
    const key = new RegExp(`^found=false\nkey=respire-conform-${platform}-glibc-2.28-[0-9a-f]{64}$`, "m");
    assert.match(await step(0, DOWNLOAD), key);
    assert.match(await step(0, ["install.sh", "build"]), /^cargo install --locked --path .*\/harness /);
  }
});

test("a program from the cache is not built again", async () => {
  const { cwd, program, step } = newJob("");
  writeScript(program, "");
  writeScript(join(cwd, "tools/cargo"), "exit 1");
  await step(0, ["install.sh", "build"]);
});

test("each line of the input `plugin` is a path or a glob, and never shell", async () => {
  const { cwd, program, step } = newJob("");
  writeScript(program, `printf '<%s>' "$@"`);
  for (const name of ["my plugins/a", "my plugins/b c", "[x]", "x"]) {
    fs.mkdirSync(join(cwd, name), { recursive: true });
  }
  const output = await step(0, ["gate.sh"], { GATE_PLUGIN: "my plugins/*\n\n  [x] \nnone/*\n$(id)\n" });
  assert.equal(output.split("<-->")[1], "<my plugins/a><my plugins/b c><[x]><none/*><$(id)>");
});

test("two uses with the same inputs give their reports different names", async () => {
  const { cwd, program, step } = newJob("");
  writeScript(program, "exit 1");
  await step(1, ["gate.sh"], { GATE_HOST: "kimi" });
  await step(1, ["gate.sh"], { GATE_HOST: "kimi" });
  const [first, second] = fs.readFileSync(join(cwd, "output"), "utf8").split("\n");
  assert.match(first, /^report-name=respire-conform-report-gate-kimi-[0-9a-f]{8}$/);
  assert.notEqual(first, second);
});
