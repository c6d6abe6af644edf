//! Tests with real processes: delays, kills, the launcher and concurrent calls.

use std::collections::BTreeSet;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fake_rsrs::{FaultKind, Operation};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::{Fake, RECALL, STORE, always, on};

fn wait_for_a_call(fake: &Fake) {
    let start = Instant::now();
    while fake.engine.journal().unwrap().is_empty() {
        assert!(start.elapsed() < Duration::from_secs(60), "no call arrived");
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_slow_call_waits() {
    let fake = Fake::faulty(vec![always(FaultKind::Slow(150))]);
    let start = Instant::now();
    assert_eq!(fake.run(RECALL).exit, 0);
    assert!(start.elapsed() >= Duration::from_millis(150));
}

#[test]
fn a_hanging_write_is_journalled_and_holds_no_lock() {
    let fake = Fake::faulty(vec![on(Operation::Store, FaultKind::CommitThenHang)]);
    let mut writer = fake.command(STORE).stdout(Stdio::piped()).spawn().unwrap();
    wait_for_a_call(&fake);
    let found = fake.json(&["recall", "invoices", "--titles"]);
    writer.kill().unwrap();
    assert!(writer.wait_with_output().unwrap().stdout.is_empty());
    assert_eq!(found["details"][0]["id"], fake.engine.journal().unwrap()[0].committed.clone().unwrap());
}

#[test]
fn the_child_of_a_killed_launcher_keeps_stdout_open() {
    let fake = Fake::faulty(vec![always(FaultKind::Hang)]);
    fake.engine.set_launcher(true).unwrap();
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let mut launcher = fake.command(RECALL).stdout(OwnedFd::from(theirs)).process_group(0).spawn().unwrap();
    wait_for_a_call(&fake);
    launcher.kill().unwrap();
    launcher.wait().unwrap();

    ours.set_nonblocking(true).unwrap();
    let after_launcher = ours.read(&mut [0]);
    kill_process_group(Pid::from_child(&launcher), Signal::KILL).unwrap();
    assert_eq!(after_launcher.unwrap_err().kind(), ErrorKind::WouldBlock);
    ours.set_nonblocking(false).unwrap();
    assert_eq!(ours.read(&mut [0]).unwrap(), 0);
}

#[test]
fn the_launcher_passes_on_output_and_exit_code() {
    let fake = Fake::faulty(vec![always(FaultKind::Warn)]);
    fake.engine.set_launcher(true).unwrap();
    let finished = fake.run(STORE);
    assert_eq!((finished.exit, finished.json()["status"].as_str()), (2, Some("warn")));
    assert_eq!(fake.engine.journal().unwrap().len(), 1);
}

#[test]
fn concurrent_calls_lose_nothing() {
    let fake = Fake::holding(Vec::new());
    let start = |n| {
        let content = format!("fact{n} {}", "long ".repeat(1000));
        fake.command(&["remember", &content, "--title", "t"]).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut writer in (0..24).map(start).collect::<Vec<_>>() {
        assert!(writer.wait().unwrap().success());
    }
    let ids: BTreeSet<_> = fake.engine.journal().unwrap().into_iter().filter_map(|call| call.committed).collect();
    assert_eq!(ids.len(), 24);
    assert_eq!(ids, fake.ask(&["diary", "--limit", "99"]).hits.into_iter().collect());
}

#[test]
fn a_line_cut_by_a_kill_does_not_corrupt_the_journal() {
    let fake = Fake::ready();
    fake.run(RECALL);
    let path = fake.home.with_file_name("engine/rsrs-journal.jsonl");
    std::fs::File::options().append(true).open(path).unwrap().write_all(b"{\"at_ms\":17").unwrap();
    fake.run(STORE);
    assert_eq!(fake.engine.journal().unwrap().len(), 2);
}

#[test]
fn a_save_cut_short_by_a_kill_loses_nothing() {
    let fake = Fake::ready();
    let saved = fake.home.with_file_name("engine/engine.json");
    std::fs::rename(&saved, saved.with_extension("new")).unwrap();
    assert_eq!(fake.run(RECALL).json()["summary"]["count"], 1);
}
