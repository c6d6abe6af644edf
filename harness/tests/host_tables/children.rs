//! How hosts wait for a hook's child processes, and whether they end them.

use std::time::{Duration, Instant};

use respire_conform::model::Ending;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::data::rows;
use crate::support::emulation::rig::{Rig, play_prompt_hook};
use crate::{Tests, test};

/// The columns are the host, what the child does, how the hook ends, what becomes of the child, and the signal that the
/// hook catches.
const TABLE: &str = "
    kimi      | holds-pipes | held    | ended
    minimax   | holds-pipes | held    | ended
    codex     | holds-pipes | held    | ended
    zcode     | holds-pipes | exit    | ended
    qoder     | holds-pipes | exit    | survives
    workbuddy | holds-pipes | exit    | survives
    kimi      | quiet       | exit    | survives
    minimax   | quiet       | exit    | ended
    codex     | quiet       | exit    | survives
    kimi      | hangs       | timeout | ended    | TERM
    minimax   | hangs       | timeout | ended    | -
    codex     | hangs       | timeout | ended    | -
    qoder     | hangs       | timeout | ended    | -
    zcode     | hangs       | timeout | ended
    workbuddy | hangs       | timeout | survives | TERM
    kimi      | own-session | timeout | survives
    minimax   | own-session | timeout | survives
    codex     | own-session | timeout | survives";

pub fn add_tests(tests: &mut Tests) {
    for row in rows(TABLE) {
        if cfg!(target_os = "linux") || row[1] != "own-session" {
            tests.waiting.push(test(format!("children::{}::{}", row[0], row[1]), move || check(&row)));
        }
    }
    for host in ["kimi", "minimax", "codex"] {
        tests.waiting.push(test(format!("children::{host}::late-output"), move || late_output_is_read(host)));
    }
}

fn check(row: &[&str]) {
    let note = r#"echo $! > "$TMPDIR/child""#;
    let command = match row[1] {
        "holds-pipes" => format!("sleep 60 & {note}"),
        "quiet" => format!("sleep 60 >/dev/null 2>&1 & {note}"),
        "hangs" => format!(r#"trap '' TERM; sleep 60 & {note}; trap 'echo TERM > "$TMPDIR/signal"; exit' TERM; wait"#),
        _ => format!("setsid sleep 60 & {note}; wait"),
    };
    let (rig, run) = play_prompt_hook(row[0], &command, if row[2] == "exit" { 10 } else { 2 });
    let child = LeftChild::of(&rig);
    let ending = match row[2] {
        "exit" => Ending::Exit(0),
        "held" => Ending::PipesHeld,
        _ => Ending::TimedOut,
    };
    assert_eq!(run.output.ending, ending);
    if row[3] == "ended" {
        assert!(soon(|| !child.is_running()), "the child still runs");
    } else {
        assert!(child.is_running(), "the child was ended");
    }
    match row.get(4) {
        Some(&"-") => assert_eq!(rig.note("signal"), ""),
        Some(signal) => assert!(soon(|| rig.note("signal") == *signal), "the hook caught no {signal}"),
        None => {}
    }
}

fn late_output_is_read(host: &str) {
    let (_rig, run) = play_prompt_hook(host, "(sleep 0.5; echo LATE) & exit 0", 10);
    assert_eq!(run.output.stdout, "LATE\n");
}

/// Whether the condition becomes true within ten seconds.
fn soon(condition: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(10);
    while !condition() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    condition()
}

/// A process that a hook left behind, known by the id that it noted. It is ended when the test is over.
struct LeftChild(Pid);

impl LeftChild {
    fn of(rig: &Rig) -> Self {
        Self(Pid::from_raw(rig.note("child").parse().unwrap()).unwrap())
    }

    fn is_running(&self) -> bool {
        let state =
            std::process::Command::new("ps").args(["-o", "stat=", "-p", &self.0.as_raw_pid().to_string()]).output();
        state.unwrap().stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
    }
}

impl Drop for LeftChild {
    fn drop(&mut self) {
        if self.is_running() {
            let _ = kill_process(self.0, Signal::KILL);
        }
    }
}
