//! Tests of storing and finding entries, in every state of the engine.

use fake_rsrs::{Memory, Operation, Setup, State};

use crate::support::{CANARY, Fake, RECALL, STORE, canary, memory};

#[test]
fn what_is_remembered_is_recalled_shown_listed_and_found() {
    let fake = Fake::ready();
    fake.run(&["remember", "发票每周五寄出。\nINVOICES", "--importance", "important", "--force"]);
    let stored = fake.last_call();
    assert_eq!((stored.operation, &*stored.via), (Operation::Store, "on path"));
    assert!(stored.important && stored.force);
    assert_eq!(stored.text.unwrap(), "发票每周五寄出。\nINVOICES");
    let id = stored.committed.unwrap();

    for line in [&["recall", "什么时候寄出"][..], &["recall", "the invoices?"], &["diary", "--contains", "voice"]]
    {
        assert_eq!(fake.ask(line).hits, [id.as_str()], "{line:?}");
    }
    assert_eq!(fake.json(&["show", &id[..8]])["summary"]["title"], "发票每周五寄出");
    assert_eq!(fake.json(&["list"])["details"][0]["id"], id);
    assert_eq!(fake.json(&["recall", "the a 出"])["status"], "skip");
}

#[test]
fn recall_ranks_by_overlap_and_keeps_the_limit() {
    let fake = Fake::holding(vec![memory("one", "red"), memory("three", "red green blue"), memory("two", "red green")]);
    let found = fake.json(&["recall", "red green blue", "--titles", "--limit", "2"]);
    let titles: Vec<_> = found["details"].as_array().unwrap().iter().map(|hit| &hit["title"]).collect();
    assert_eq!(titles, ["three", "two"]);
}

#[test]
fn similar_important_text_is_pending_unless_forced() {
    let diary = Memory { trivial: true, ..memory("", "one two three") };
    let fake = Fake::holding(vec![memory("colours", "red green blue black"), diary]);
    let state = |text| fake.json(&["remember", text, "--importance", "important"])["summary"]["state"].clone();
    assert_eq!(state("red green blue black white"), "candidates");
    assert_eq!(fake.last_call().candidates.len(), 1);
    assert_eq!(state("red green blue pink white"), "parent_candidates");
    assert!(state("red green grey pink white").is_null());
    assert!(state("one two three").is_null());
    let forced = || fake.ask(&["remember", "red green", "--importance", "important", "--force"]).committed.unwrap();
    assert_ne!(forced(), forced());
}

#[test]
fn entries_are_merged_superseded_forgotten_and_restored() {
    let fake = Fake::ready();
    let store =
        |flag, id: &str| fake.ask(&["remember", "canary", "--importance", "important", flag, id]).committed.unwrap();
    let newer = store("--supersedes", CANARY);
    assert_eq!(fake.json(&["show", CANARY])["details"]["entry"]["superseded_by"], newer);
    let merged = store("--merge-ids", &format!("{CANARY},{newer}"));
    assert_eq!(fake.ask(RECALL).hits, [merged.as_str()]);
    fake.ask(&["restore", CANARY]);
    fake.ask(&["attach", CANARY, "--parent", &merged]);
    assert_eq!(fake.json(&["tree"])["details"][0]["children"][0]["id"], CANARY);
    fake.ask(&["forget", &merged]);
    assert_eq!(fake.ask(RECALL).hits, [CANARY]);
}

#[test]
fn a_diary_line_is_found_as_a_fragment() {
    let fake = Fake::ready();
    fake.run(&["remember", "rotated the canary hosts"]);
    let items = fake.json(&["diary-search", "canary"])["details"]["items"].clone();
    assert_eq!(items.as_array().unwrap().len(), 1);
    let [source, fragment, text] = ["source_id", "fragment_id", "text"].map(|key| items[0][key].as_str().unwrap());
    assert!(text.ends_with("】rotated the canary hosts"));
    assert_eq!(fake.json(&["diary-fragment", source, fragment])["details"]["items"][0]["text"], text);
}

#[test]
fn ids_derive_from_the_seed_and_mix_digits_with_letters() {
    let ids = |seed| {
        let fake = Fake::new(Setup { seed, memories: vec![memory("same", ""); 200], ..Setup::default() });
        fake.ask(&["diary", "--limit", "200"]).hits
    };
    let first = ids(1);
    assert_eq!(first.len(), 200);
    assert_eq!(first, ids(1));
    assert!(ids(2).iter().all(|id| !first.contains(id)));
    assert!(first.iter().all(|id| id[..8].contains(char::is_numeric) && id[..8].contains(char::is_alphabetic)));
}

#[test]
fn each_state_allows_what_it_should() {
    for (state, reads, writes) in [
        (State::Ready, true, true),
        (State::Empty, false, true),
        (State::SignedOut, true, true),
        (State::ReadOnly, true, false),
        (State::Unregistered, false, false),
        (State::UnregisteredEarly, false, false),
        (State::Locked, false, false),
        (State::Off, false, false),
        (State::Missing, false, false),
        (State::Busy, false, false),
        (State::RuntimeDown, true, true),
    ] {
        let fake = Fake::new(Setup { state, memories: vec![canary()], ..Setup::default() });
        let seen = (!fake.ask(RECALL).hits.is_empty(), fake.ask(STORE).committed.is_some());
        assert_eq!(seen, (reads, writes), "{state:?}");
    }
}

#[test]
fn empty_hides_the_seeds_until_ready() {
    let fake = Fake::ready();
    fake.engine.set_filler(20).unwrap();
    fake.engine.set_state(State::Empty).unwrap();
    fake.run(STORE);
    assert_eq!(fake.json(&["status"])["summary"]["local_total"], 1);
    assert_eq!(fake.ask(&["recall", "canary invoices"]).hits.len(), 1);
    fake.engine.set_state(State::Ready).unwrap();
    assert_eq!(fake.json(&["status"])["summary"]["local_total"], 22);
    assert_eq!(fake.ask(&["recall", "canary invoices"]).hits.len(), 2);
}

#[test]
fn the_model_folder_follows_the_home() {
    let fake = Fake::new(Setup { model: true, ..Setup::default() });
    let model = ".rsrs/models/bge-m3";
    let moved = fake.dir.path().join("moved");
    assert!(fake.home.join(model).is_dir());
    fake.engine.set_home(&moved).unwrap();
    assert!(moved.join(model).is_dir() && !fake.home.join(model).exists());
    assert_eq!(fake.json(&["status"])["summary"]["data_dir"].as_str(), moved.join(".rsrs").to_str());
    fake.engine.set_model(false).unwrap();
    assert!(!moved.join(model).exists());
}

#[test]
fn a_merge_says_what_it_dropped() {
    let fake = Fake::ready();
    let merged = fake.json(&["remember", "Canary first", "--importance", "important", "--merge-ids", "3f9a1c42"]);
    assert!(merged["summary"]["action"] == "merged" && merged["summary"]["dropped"] == 1, "{merged}");
    assert_eq!(fake.json(&["show", "3f9a1c42"])["status"], "fail");
}

#[test]
fn metadata_is_written_only_after_its_gate_was_opened() {
    let fake = Fake::ready();
    let write = ["remember", "Tea is at five", "--summary", "tea"];
    assert_eq!(fake.json(&write)["errors"][0], "memory_metadata_v1_disabled");
    fake.run(&["metadata", "enable"]);
    assert_eq!(fake.json(&write)["status"], "ok");
}

#[test]
fn model_engine_tells_which_model_is_there() {
    let fake = Fake::ready();
    let summary = || fake.json(&["model", "engine"])["summary"].take();
    assert!(summary()["variants"][0]["state"] == "baseline_missing" && summary()["active_selection"].is_null());
    fake.engine.set_model_profile("granite-311m").unwrap();
    assert_eq!(summary()["active_selection"]["model_profile"]["id"], "granite-311m");
    fake.engine.set_model(true).unwrap();
    assert_eq!(summary()["variants"][0]["state"], "present");
}

#[test]
fn without_its_runtime_a_call_waits_for_the_download() {
    let fake = Fake::ready();
    assert!(fake.home.join(".rsrs/runtime.json").exists());
    fake.engine.set_state(State::RuntimeNotDownloaded).unwrap();
    assert!(!fake.home.join(".rsrs/runtime.json").exists());
    let delays = [&["status"][..], &["--client-only", "status"], &["--version"]].map(|args| fake.ask(args).delay_ms);
    assert_eq!(delays, [60_000, 0, 0]);
}
