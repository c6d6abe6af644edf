//! The emulation reproduces every case that `verify-host --explore` has recorded.

use std::path::Path;

use respire_conform::host::{self, Host};
use respire_conform::model::Event;
use respire_conform::play::real::live_host;
use respire_conform::verify::explore::{EXPLORED_FILE, Input, SavedCase};
use respire_conform::verify::{self, Agreement, Files, LoaderComparison, TurnResult};

use crate::support::data::recorded_lines;
use crate::{Tests, test};

pub fn add_tests(tests: &mut Tests) {
    for &host in host::ALL.iter() {
        let id = host.info().id;
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(id).join(EXPLORED_FILE);
        if !file.exists() {
            continue;
        }
        for (index, line) in recorded_lines(id, EXPLORED_FILE).into_iter().enumerate() {
            let name = format!("explored::{id}::line-{:03}", index + 1);
            if live_host(host).is_some() {
                tests.short.push(test(name, move || check(host, serde_json::from_value(line).unwrap())));
            } else {
                tests.short.push(test(name, move || check_loader(host, serde_json::from_value(line).unwrap())));
            }
        }
    }
}

fn check(host: &'static dyn Host, saved: SavedCase<Input, Vec<TurnResult>>) {
    let scratch = tempfile::tempdir_in("/tmp").unwrap();
    let folders = (&*scratch.path().canonicalize().unwrap(), Path::new("/usr/bin:/bin"));
    let comparison = verify::compare_with(saved.real, host, &saved.input.case(), 0, folders).unwrap();
    assert!(comparison.agreement() != Agreement::Differs, "{}\n{comparison:?}", saved.oddities);
}

fn check_loader(host: &dyn Host, saved: SavedCase<Files, Option<Vec<Event>>>) {
    let scratch = tempfile::tempdir().unwrap();
    verify::write_files(&saved.input, scratch.path()).unwrap();
    let comparison = LoaderComparison::with(saved.real, host, scratch.path());
    assert!(comparison.agreement() != Agreement::Differs, "{}\n{comparison:?}", saved.oddities);
}
