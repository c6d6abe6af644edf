//! How hosts connect, await and end a hook's processes.

use std::time::{Duration, Instant};

use respire_conform::model::{Ending, Event, HookRun};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::cases::{rows, run_each};
use crate::plugin::{Plugin, handler, merged};
use crate::rig::{Rig, runs, texts};

/// A process that a hook left behind, known by the id that it noted. It is ended when the test is over.
struct Left(Pid);

impl Left {
    fn by(rig: &Rig) -> Self {
        Self(Pid::from_raw(rig.note("child").parse().unwrap()).unwrap())
    }

    fn is_running(&self) -> bool {
        let state =
            std::process::Command::new("ps").args(["-o", "stat=", "-p", &self.0.as_raw_pid().to_string()]).output();
        state.unwrap().stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
    }

    fn ends(&self) -> bool {
        let deadline = Instant::now() + Duration::from_secs(10);
        while self.is_running() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        !self.is_running()
    }
}

impl Drop for Left {
    fn drop(&mut self) {
        if self.is_running() {
            let _ = kill_process(self.0, Signal::KILL);
        }
    }
}

fn play(host: &str, command: &str, timeout: u64) -> (Rig, HookRun) {
    let mut rig = Rig::new(Plugin::new(host, &[(Event::Prompt, json!({"command": command, "timeout": timeout}))]));
    let run = runs(&rig.say("hi"), Event::Prompt)[0].clone();
    (rig, run)
}

#[test]
fn stdin_is_a_socket_on_kimi_and_minimax() {
    for (host, kind) in [("kimi", "-S"), ("minimax", "-S"), ("codex", "-p")] {
        assert_eq!(play(host, &format!("test {kind} /dev/fd/0"), 10).1.output.ending, Ending::Exit(0), "{host}");
    }
}

#[test]
fn a_hook_need_not_read_a_large_payload() {
    let mut rig = Rig::new(Plugin::new("kimi", &[(Event::Prompt, handler("echo TEXT"))]));
    assert_eq!(texts(&rig.say(&"x".repeat(1 << 20))), ["TEXT"]);
}

#[test]
fn children_are_awaited_ended_or_left_as_the_host_does() {
    let table = "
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
    let cases: Vec<_> = rows(table).filter(|row| cfg!(target_os = "linux") || row[1] != "own-session").collect();
    run_each(
        &cases,
        |_| true,
        |row| {
            let note = r#"echo $! > "$TMPDIR/child""#;
            let command = match row[1] {
                "holds-pipes" => format!("sleep 60 & {note}"),
                "quiet" => format!("sleep 60 >/dev/null 2>&1 & {note}"),
                "hangs" => {
                    format!(r#"trap '' TERM; sleep 60 & {note}; trap 'echo TERM > "$TMPDIR/signal"; exit' TERM; wait"#)
                }
                _ => format!("setsid sleep 60 & {note}; wait"),
            };
            let (rig, run) = play(row[0], &command, if row[2] == "exit" { 10 } else { 2 });
            let child = Left::by(&rig);
            let ending = match row[2] {
                "exit" => Ending::Exit(0),
                "held" => Ending::PipesHeld,
                _ => Ending::TimedOut,
            };
            assert_eq!(run.output.ending, ending, "{row:?}");
            assert!(if row[3] == "ended" { child.ends() } else { child.is_running() }, "{row:?}");
            let deadline = Instant::now() + Duration::from_secs(5);
            while row.get(4) == Some(&"TERM") && rig.note("signal").is_empty() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
            assert!(row.get(4).is_none_or(|signal| rig.note("signal") == signal.trim_matches('-')), "{row:?}");
        },
    );
}

#[test]
fn a_host_that_waits_for_the_pipes_takes_a_childs_output() {
    run_each(
        &["kimi", "minimax", "codex"],
        |_| true,
        |host| {
            assert_eq!(play(host, "(sleep 0.5; echo LATE) & exit 0", 10).1.output.stdout, "LATE\n", "{host}");
        },
    );
}

#[test]
fn hooks_of_one_event_run_together_and_count_in_declaration_order() {
    let waits = handler(r#"until test -e "$TMPDIR/second"; do sleep 0.01; done; echo first"#);
    for host in ["kimi", "minimax", "qoder", "workbuddy", "codex"] {
        let hooks =
            [(Event::Prompt, waits.clone()), (Event::Prompt, handler(r#"echo second; touch "$TMPDIR/second""#))];
        let observed = Rig::new(Plugin::new(host, &hooks)).say("hi");
        assert_eq!(texts(&observed).iter().map(|text| text.trim()).collect::<Vec<_>>(), ["first", "second"], "{host}");
    }
}

#[test]
fn zcode_and_a_sequential_qoder_group_run_hooks_in_turn_even_past_a_block() {
    for host in ["zcode", "qoder"] {
        let first = merged(handler(r#"sleep 0.2; touch "$TMPDIR/first"; exit 2"#), &json!({"sequential": true}));
        let hooks = [(Event::Prompt, first), (Event::Prompt, handler(r#"test -e "$TMPDIR/first""#))];
        assert_eq!(
            runs(&Rig::new(Plugin::new(host, &hooks)).say("hi"), Event::Prompt)[1].output.ending,
            Ending::Exit(0),
            "{host}"
        );
    }
}
