//! A fault of the machine ends a run with exit 3 and its cause. It is never the plugin's failure.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use predicates::str::contains;
use respire_conform::os::{Question, write_script};
use respire_conform::sandbox::Tools;

use super::machine::machine;
use crate::support::{DEAF, PROGRAM, Plugin, RECALLS};

const RECALL: [&str; 2] = ["--only", "recall/keywords"];

/// A folder for PATH that has no interpreter but `sh`.
fn bare_path(plugin: &Plugin) -> PathBuf {
    let bin = plugin.scratch.path().join("bin");
    fs::create_dir(&bin).unwrap();
    for name in ["sh", "sed", "grep", "cut"] {
        symlink(which::which(name).unwrap(), bin.join(name)).unwrap();
    }
    bin
}

#[test]
fn a_missing_interpreter_is_told_from_a_fault_of_the_plugins() {
    let falls_back = format!("py -3 hook.py || sh -c '{}'", DEAF.replace('\'', "\""));
    let cases = [
        ("uv run hook", "", Some("uv")),
        ("deno run -A ./hook 2>/dev/null || true", "", Some("deno")),
        ("cd . && FOO=1 exec bash \"$KIMI_PLUGIN_ROOT/hook\"", "", Some("bash")),
        ("sh hook | deno run - || true", "", Some("deno")),
        ("janet hook", "", Some("janet")),
        ("./hook", "#!/usr/bin/env -S ruby -w\n", Some("ruby")),
        ("./hook", "#!/opt/none/bin/lua\n", Some("/opt/none/bin/lua")),
        ("./hook", "#!/bin/sh\ncommand -v bun >/dev/null || exit 0\nbun x.ts", Some("bun")),
        ("./forgotten.sh", "", None),
        ("sh forgotten.sh", "", None),
        ("hook", "", None),
        ("./hook", "#!/usr/bin/env sh\r\n", None),
        ("./hook", "#!/home/author/.pyenv/bin/python3\n", None),
        ("py -3 hook || sh hook", DEAF, None),
        ("./hook", "#!/bin/sh\nif command -v uv; then exec uv run x; fi\nsh -c :", None),
        ("sh hook.sh", &falls_back, None),
    ];
    for (command, script, missing) in cases {
        let plugin = Plugin::with_hook(script);
        fs::set_permissions(plugin.write("hook", script), fs::Permissions::from_mode(0o755)).unwrap();
        plugin.declare(command, 20);
        let run = plugin.conform(&RECALL).env("PATH", bare_path(&plugin)).assert().append_context("hook", command);
        match missing {
            Some(program) => run.code(3).stderr(contains(format!("the plugin needs `{program}`"))),
            None => run.code(1),
        };
    }
}

#[test]
fn a_shim_that_needs_the_real_home_is_named_and_enters_no_baseline() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.declare("uv hook.sh", 20);
    let bin = bare_path(&plugin);
    write_script(&bin.join("uv"), "exec \"$HOME/versions/uv\" \"$@\"").unwrap();
    write_script(&plugin.scratch.path().join("versions/uv"), "exec sh \"$@\"").unwrap();
    let settings = || fs::read_to_string(plugin.folder.join("respire-conform.toml")).unwrap();
    let before = settings();
    let mut baseline = plugin.conform(&["baseline", "--only", "recall/keywords"]);
    baseline.env("PATH", bin).env("HOME", plugin.scratch.path());
    baseline.assert().code(3).stderr(contains("`uv`, which does not run without your HOME"));
    assert_eq!(settings(), before);
}

#[test]
fn a_probe_that_does_not_answer_is_ended() {
    let probe = Question::start(Command::new("sh").args(["-c", "sleep 600 & wait"])).unwrap();
    assert_eq!(probe.output_within(Duration::from_millis(50)).unwrap_err().kind(), std::io::ErrorKind::TimedOut);
}

#[test]
fn the_install_guard_refuses_the_engines_package_and_not_a_path_with_its_name() {
    let scratch = tempfile::tempdir().unwrap();
    let tools = Tools::gather(&scratch.path().join("tools"), &[], respire_conform::engine::PACKAGE_WORD).unwrap();
    // Only the guard is run, never the package manager in its last line.
    let script = fs::read_to_string(tools.folder.join("npm")).unwrap();
    let guard = script.trim_end().rsplit_once('\n').unwrap().0;
    write_script(&scratch.path().join("rsrs-hook.ts"), "").unwrap();
    let allows = |arguments: &[&str]| {
        let mut command = Command::new("sh");
        command.args(["-c", guard, "npm"]).args(arguments).current_dir(scratch.path()).env("HOME", &tools.folder);
        command.status().unwrap().success()
    };
    for word in ["/home/me/rsrs-plugin/hook.ts", "--prefix=/x/rsrs", "rsrs-hook.ts", "node /x/my-rsrs/a.js"] {
        assert!(allows(&["exec", word]), "{word}");
    }
    for word in ["@rsrsai/cli@latest", "rsrs-cli", "--package=@rsrsai/cli", "/x/rsrsai-cli-1.0.tgz", "npm i rsrs"] {
        assert!(!allows(&["exec", word]), "{word}");
    }
}

#[test]
fn a_temporary_folder_with_a_colon_is_refused() {
    let plugin = Plugin::with_hook(RECALLS);
    let folder = plugin.scratch.path().join("a:b");
    fs::create_dir(&folder).unwrap();
    plugin.conform(&RECALL).env("TMPDIR", &folder).assert().code(3).stdout("").stderr(contains("has a `:`"));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn a_temporary_folder_that_is_noexec_or_full_or_fills_up_is_named() {
    let cases = [
        ("noexec", RECALLS, 0, "`noexec`"),
        ("size=64k", RECALLS, 0, "is full"),
        ("nr_inodes=100", RECALLS, 0, "is full"),
        ("size=16m", RECALLS, 20 << 20, "is full"),
        ("size=16m", "head -c 20000000 /dev/zero > \"$HOME/cache\"", 0, "is full"),
    ];
    for (options, hook, shipped_bytes, cause) in cases {
        let plugin = Plugin::with_hook(hook);
        plugin.write("data", &"x".repeat(shipped_bytes));
        let setup = format!("mkdir tmp; mount -t tmpfs -o {options} tmpfs tmp; export TMPDIR=$PWD/tmp");
        let mut command = machine("user", "namespaces", &setup, plugin.scratch.path());
        command.args([PROGRAM, "baseline"]).args(RECALL).arg(&plugin.folder);
        command.assert().append_context("mount", options).code(3).stdout("").stderr(contains(cause));
    }
}

#[test]
#[ignore = "needs `prlimit` and `setpriv`"]
fn too_few_processes_are_named() {
    let plugin = Plugin::with_hook(RECALLS);
    let program = plugin.scratch.path().join("gate");
    fs::copy(PROGRAM, &program).unwrap();
    for limit in ["--nproc=1", "--nproc=12"] {
        let mut command = assert_cmd::Command::new("prlimit");
        command.arg(limit);
        // The limit does not bind root.
        if rustix::process::geteuid().is_root() {
            command = assert_cmd::Command::new("setpriv");
            command.args(["--reuid=54321", "--regid=54321", "--clear-groups", "prlimit", limit]);
        }
        command.arg(&program).args(RECALL).arg(&plugin.folder).assert().code(3).stderr(contains("too few processes"));
    }
    let starved = Plugin::with_hook("echo 'hook.sh: 2: Cannot fork' >&2; exit 2");
    starved.conform(&RECALL).assert().code(3).stderr(contains("too few processes"));
}
