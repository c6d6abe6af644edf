//! `inject` reads and writes instruction files under the engine's HOME only.

use std::fs;

use fake_rsrs::{InjectState, Operation};
use serde_json::json;

use crate::support::{Fake, Finished};

#[test]
fn every_target_can_be_put_into_every_state() {
    let fake = Fake::ready();
    for state in [InjectState::None, InjectState::Stale, InjectState::Fresh, InjectState::Absent] {
        fake.engine.set_inject_state(state).unwrap();
        let listed = fake.json(&["inject", "--targets"]);
        let states: Vec<_> = listed["details"].as_array().unwrap().iter().map(|row| &row["state"]).collect();
        assert_eq!(states, [&json!(state); 14]);
        assert_eq!(fake.last_call().operation, Operation::InjectTargets);
    }
}

#[test]
fn injecting_keeps_the_users_text_and_is_done_once() {
    let fake = Fake::ready();
    fake.engine.set_inject_state(InjectState::Stale).unwrap();
    let path = fake.home.join(".codex/AGENTS.md");
    let read = || fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("before\n{}\nafter\n", read())).unwrap();
    for changed in [true, false] {
        assert_eq!(fake.json(&["inject", "--id", "codex"])["summary"]["changed"], changed);
    }
    let call = fake.last_call();
    assert_eq!((call.operation, call.text.as_deref()), (Operation::Inject, Some("codex")));
    assert!(read().starts_with("before\n<!-- respire:begin -->") && read().contains("rsrs recall"));
    fake.run(&["inject", "--id", "codex", "--remove"]);
    assert_eq!(read(), "before\n\nafter\n");
}

#[test]
fn the_home_of_the_process_is_never_written() {
    let fake = Fake::ready();
    let own = fake.dir.path().join("own");
    assert_eq!(Finished::of(fake.command(&["inject"]).env("HOME", &own)).exit, 0);
    assert!(fake.home.join("AGENTS.md").exists() && !own.exists());
}
