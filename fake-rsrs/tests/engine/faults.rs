//! Tests of each fault's output, delay and effect on the library, and of the calls to which it applies.

use fake_rsrs::FaultKind::*;
use fake_rsrs::{Fault, Operation};
use serde_json::Value;

use crate::support::{Fake, MARKER, RECALL, STORE, always, on};

#[test]
fn each_fault_has_its_effect_on_a_store() {
    #[rustfmt::skip]
    let table = [
        // The columns: fault, whether it commits, delay, exit code, status if stdout is JSON, corrupt output.
        (Slow(2500),              true,  2500,    0,   Some("ok"),      false),
        (SlowDuplicateCheck(900), true,  900,     0,   Some("ok"),      false),
        (Hang,                    false, 600_000, 1,   Some("fail"),    false),
        (CommitThenHang,          true,  600_000, 0,   Some("ok"),      false),
        (CommitThenJunk,          true,  0,       0,   None,            true),
        (Crash,                   false, 0,       101, None,            true),
        (Junk,                    false, 0,       0,   None,            true),
        (Banner,                  true,  0,       0,   None,            true),
        (Noise,                   true,  0,       0,   Some("ok"),      true),
        (CutJson,                 true,  0,       0,   None,            true),
        (WrongTypes,              true,  0,       0,   Some("ok"),      true),
        (Warn,                    true,  0,       2,   Some("warn"),    false),
        (BareFail,                false, 0,       1,   Some("fail"),    false),
        (OutcomeUnknown,          true,  0,       1,   Some("fail"),    false),
        (IndexPending,            false, 0,       2,   Some("pending"), false),
        (Blocked,                 false, 0,       2,   Some("pending"), false),
    ];
    for (kind, commits, delay, exit, status, has_marker) in table {
        let fake = Fake::faulty(vec![on(Operation::Store, kind)]);
        let call = fake.ask(STORE);
        let envelope: Value = serde_json::from_str(&call.stdout).unwrap_or_default();
        assert_eq!((call.fault, call.delay_ms, call.exit), (Some(kind), delay, exit));
        assert_eq!(envelope["status"].as_str(), status, "{kind:?}");
        assert_eq!(call.stdout.contains(MARKER) || call.stderr.contains(MARKER), has_marker, "{kind:?}");
        assert_eq!(call.committed.is_some(), commits, "{kind:?}");
        assert_eq!(fake.ask(&["recall", "invoices"]).hits, Vec::from_iter(call.committed), "{kind:?}");
    }
}

#[test]
fn the_process_prints_what_the_journal_says() {
    for kind in [Crash, Junk, Banner, Noise, CutJson] {
        let fake = Fake::faulty(vec![always(kind)]);
        let finished = fake.run(RECALL);
        let call = fake.last_call();
        assert_eq!((finished.exit, finished.stdout, finished.stderr), (call.exit, call.stdout, call.stderr));
        assert_eq!(call.hits.len(), usize::from(matches!(kind, Banner | Noise)));
    }
}

#[test]
fn wrong_types_leave_no_usable_hit_or_id() {
    let fake = Fake::faulty(vec![always(WrongTypes)]);
    let hit = &fake.run(RECALL).json()["details"][0];
    assert!(hit["id"].is_number() && hit["score"].is_string() && hit["title"]["text"] == MARKER);
    let stored = fake.run(STORE);
    assert!(stored.json()["summary"]["id"].is_number());
    assert!(!stored.stdout.contains(&fake.last_call().committed.unwrap()[..8]));
}

#[test]
fn a_numbered_fault_counts_its_own_operation_since_it_was_set() {
    let second = vec![Fault { call: Some(2), ..on(Operation::Recall, Crash) }];
    let fake = Fake::faulty(second.clone());
    for _ in 0..2 {
        assert_eq!([RECALL, STORE, RECALL, RECALL].map(|line| fake.ask(line).fault), [None, None, Some(Crash), None]);
        fake.engine.set_faults(second.clone()).unwrap();
    }
}

#[test]
fn a_fault_can_wait_for_a_store() {
    let fake = Fake::faulty(vec![Fault { after_store: true, ..on(Operation::Recall, Crash) }]);
    assert_eq!(
        [RECALL, STORE, RECALL, RECALL].map(|line| fake.ask(line).fault),
        [None, None, Some(Crash), Some(Crash)]
    );
}

#[test]
fn a_fault_skips_usage_errors_and_writes_without_a_check() {
    assert_eq!(Fake::faulty(vec![always(Hang)]).ask(&["recall", "-x"]).delay_ms, 0);
    let forced = Fake::faulty(vec![always(SlowDuplicateCheck(900))]).ask(&[STORE, &["--force"]].concat());
    assert_eq!((forced.delay_ms, forced.fault), (0, None));
}

#[test]
fn faults_combine() {
    let call = Fake::faulty(vec![always(Slow(70)), always(Warn)]).ask(STORE);
    assert_eq!((call.delay_ms, call.exit), (70, 2));
}
