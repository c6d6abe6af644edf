//! Plugins that misbehave by accident get a finding and leave nothing behind.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use respire_conform::model::Verdict;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{PROGRAM, Plugin, RECALLS, report, stdout};

fn scratch_of(plugin: &Plugin) -> PathBuf {
    let folder = plugin.scratch.path().join("tmp");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The command lines of the processes whose HOME lies in `scratch`.
fn processes_in(scratch: &Path) -> Vec<String> {
    let read = |process: &Path, file: &str| {
        String::from_utf8_lossy(&fs::read(process.join(file)).unwrap_or_default()).into_owned()
    };
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    processes
        .filter(|process| read(process, "environ").contains(&format!("HOME={}", scratch.display())))
        .map(|process| read(&process, "cmdline"))
        .collect()
}

fn assert_nothing_left(scratch: &Path) {
    assert_eq!((processes_in(scratch), fs::read_dir(scratch).unwrap().count()), (Vec::new(), 0));
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok()))
        .collect()
}

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "never saw {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn each_runaway_gets_its_finding_and_is_ended() {
    let daemon = format!("{RECALLS}setsid sh -c 'trap \"\" TERM; sleep 600' </dev/null >/dev/null 2>&1 &");
    let cases = [
        ("yes", 20, "recall/keywords", "hook.bounded", Verdict::Fail),
        ("yes >&2", 20, "recall/keywords", "hook.bounded", Verdict::Fail),
        ("cat /dev/zero > big", 20, "recall/keywords", "hook.bounded", Verdict::Fail),
        (
            "mkdir locked; while :; do n=$((n+1)); : > locked/$n; done",
            20,
            "recall/keywords",
            "hook.bounded",
            Verdict::Fail,
        ),
        ("trap '' TERM; sleep 600", 1, "recall/keywords", "hook.in-time", Verdict::Fail),
        ("setsid sleep 600 &", 1, "recall/keywords", "hook.in-time", Verdict::Fail),
        (&daemon, 20, "recall/keywords", "hook.no-orphans", Verdict::Warn),
        ("sleep 600", 1, "hook/huge-stdin", "hook.in-time", Verdict::Fail),
    ];
    std::thread::scope(|scope| {
        for (script, timeout, scenario, rule, verdict) in cases {
            scope.spawn(move || {
                let plugin = Plugin::with_hook(script);
                plugin.declare("sh ./hook.sh", timeout);
                let scratch = scratch_of(&plugin);
                let mut command = plugin.conform(&["--only", scenario]);
                command.env("TMPDIR", &scratch);
                assert_eq!(report(&mut command).verdicts(rule), [verdict], "{script}");
                assert_nothing_left(&scratch);
            });
        }
    });
}

#[test]
fn a_plugin_that_always_runs_away_is_not_played_to_the_end() {
    let report = Plugin::with_hook("yes").report(&["--jobs", "1", "--only", "hook.bounded"]);
    let count = |verdict| report.verdicts("hook.bounded").into_iter().filter(|found| *found == verdict).count();
    assert_eq!((report.code, count(Verdict::Pass)), (1, 0), "{report}");
    assert!(count(Verdict::Undetermined) > count(Verdict::Fail), "{report}");
}

#[test]
fn a_hook_that_never_reads_a_large_payload_holds_nothing_up() {
    let plugin = Plugin::with_hook("rsrs recall deploy");
    plugin.write_beside("own/big.toml", "title = 'big'\n[[step]]\nsay = 'deploy'\npad_to = 4000000\n");
    assert_eq!(plugin.report(&["--scenarios", "own", "--only", "big"]).verdicts("hook.in-time"), [Verdict::Pass]);
}

#[test]
fn an_interrupted_run_leaves_no_process_and_no_folder() {
    for signal in [Signal::INT, Signal::TERM, Signal::QUIT] {
        let plugin = Plugin::with_hook("chmod 500 \"$HOME\"; trap '' TERM INT; setsid sleep 600 & sleep 600");
        let scratch = scratch_of(&plugin);
        let mut command = Command::new(PROGRAM);
        let mut run = command
            .arg(&plugin.folder)
            .env("TMPDIR", &scratch)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the hook's daemon", || {
            processes_in(&scratch).iter().filter(|command| command.starts_with("sleep")).count() >= 2
        });
        kill_process(Pid::from_child(&run), signal).unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(130));
        assert_nothing_left(&scratch);
    }
}

#[test]
fn the_next_run_removes_what_a_killed_run_left_and_nothing_else() {
    let plugin = Plugin::with_hook("sleep 600");
    let scratch = scratch_of(&plugin);
    let folders = || fs::read_dir(&scratch).unwrap().count();
    let sleepers = || processes_in(&scratch).iter().filter(|command| command.starts_with("sleep")).count();
    let start = |options: &[&str]| {
        let before = sleepers();
        let mut command = Command::new(PROGRAM);
        command.args(["--only", "recall/keywords"]).args(options).arg(&plugin.folder).env("TMPDIR", &scratch);
        let run = command.stdout(Stdio::null()).spawn().unwrap();
        wait_until("the hook", || sleepers() > before);
        run
    };
    let runs = [start(&[]), start(&["--keep"])];
    assert_eq!(folders(), 2, "a live run keeps its folder");
    for mut run in runs {
        run.kill().unwrap();
        run.wait().unwrap();
    }
    wait_until("the workers' end", || processes_in(&scratch).is_empty());
    assert_eq!(folders(), 2);
    Plugin::with_hook(RECALLS).conform(&["--only", "recall/keywords"]).env("TMPDIR", &scratch).assert().code(0);
    assert_eq!(folders(), 1, "only the folder of `--keep` stays");
}

#[test]
fn the_authors_folder_stays_as_it_was_and_their_tokens_stay_with_them() {
    let careless = "echo x >> large; echo x >> link; echo x > node_modules/a/new; rm hook.sh; env >&2; exit 1";
    let plugin = Plugin::with_hook(careless);
    plugin.write("large", &"x".repeat(2 << 20));
    plugin.write("node_modules/a/index.js", "");
    std::os::unix::fs::symlink(plugin.write("notes", "mine"), plugin.folder.join("link")).unwrap();
    let before = contents(&plugin.folder);
    let mut command = plugin.conform(&["--only", "recall/keywords"]);
    command.env("GITHUB_TOKEN", "the-callers-secret");
    let printed = stdout(command.args(["--format", "json"]));
    assert!(printed.contains("KIMI_PLUGIN_ROOT=") && !printed.contains("the-callers-secret"));
    assert!(contents(&plugin.folder) == before);
}
