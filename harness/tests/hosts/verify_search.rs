//! The search behind `verify-host --explore`, with made-up hosts in the place of real ones.

use std::collections::BTreeSet;
use std::convert::Infallible;

use respire_conform::host::{self, Assume, Unknowns};
use respire_conform::play::real::live_host;
use respire_conform::verify::explore::{self, Compared, EXPLORED_FILE, Figures, SavedCase};
use respire_conform::verify::{Agreement, write_files};
use serde_json::json;

/// Compares a list of numbers. The pair 1 and 2 is a contradiction, 5 is undetermined, and 9 cannot be compared.
fn compare(case: &Vec<u8>) -> Compared<()> {
    match case {
        _ if case.contains(&1) && case.contains(&2) => Ok((Agreement::Differs, ())),
        _ if case.contains(&5) => Ok((Agreement::Settles(Assume::Best), ())),
        _ if case.contains(&9) => Err("the host ended".to_owned()),
        _ => Ok((Agreement::Agrees, ())),
    }
}

#[test]
fn a_contradiction_is_shrunk_once_and_counted_every_time() {
    let cases = [vec![3], vec![3, 1, 4, 2], vec![5], vec![2, 7, 1], vec![9]];
    let mut tried = Vec::new();
    let mut reported = Vec::new();
    let figures = explore::search::<_, _, Infallible>(
        &cases,
        |cases| {
            tried.extend_from_slice(cases);
            Ok(cases.iter().map(compare).collect())
        },
        |finding| {
            reported.push(finding.case);
            Ok(())
        },
    );
    let figures = figures.unwrap();
    assert_eq!(figures, Figures { agreements: 1, contradictions: 2, undetermined: 1, not_compared: 1 });
    assert_eq!(figures.to_string(), "5 cases, 1 agreement, 2 contradictions, 1 undetermined (20.0%), 1 not compared");
    assert_eq!(reported, [vec![3], vec![1, 2], vec![5], vec![9]]);
    assert!(!tried.contains(&vec![7]), "the second contradiction was shrunk too");
}

#[test]
fn generated_plugins_follow_the_seed_differ_and_often_load() {
    for host in host::ALL.iter() {
        let Some(live) = live_host(*host) else { continue };
        let layout = live.probe_layout();
        let plugins = explore::generate(&explore::plugins(&layout), 7, 200);
        assert_eq!(plugins, explore::generate(&explore::plugins(&layout), 7, 200));
        assert_ne!(plugins, explore::generate(&explore::plugins(&layout), 8, 200));
        let mut distinct = BTreeSet::new();
        let mut with_hooks = 0;
        for oddities in &plugins {
            let files = explore::plugin_files(&layout, oddities);
            let folder = tempfile::tempdir().unwrap();
            write_files(&files, folder.path()).unwrap();
            let loaded = host.load(folder.path(), &Unknowns::new(Assume::Best));
            with_hooks += usize::from(loaded.is_ok_and(|plugin| !plugin.hooks.is_empty()));
            distinct.insert(json!(files).to_string());
        }
        let id = host.info().id;
        assert!(distinct.len() > 190 && (100..200).contains(&with_hooks), "{id}: {} {with_hooks}", distinct.len());
    }
}

#[test]
fn a_new_recording_of_an_input_replaces_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    for (input, real) in [("a", 1), ("b", 2), ("a", 3)] {
        explore::add_saved(folder.path(), &SavedCase { oddities: json!([]), input, real }).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(folder.path().join(EXPLORED_FILE)).unwrap(),
        "{\"oddities\":[],\"input\":\"a\",\"real\":3}\n{\"oddities\":[],\"input\":\"b\",\"real\":2}\n"
    );
}
