//! Running many cases of one test, and reading the recordings that some of them come from.

use std::path::{Path, PathBuf};
use std::thread;

use serde_json::Value;

/// Cases that mostly wait get a thread each; the others share two.
pub fn run_each<T: Sync>(cases: &[T], waits: impl Fn(&T) -> bool, check: impl Fn(&T) + Sync) {
    let (waiting, quick): (Vec<&T>, Vec<&T>) = cases.iter().partition(|case| waits(case));
    thread::scope(|scope| {
        for case in waiting {
            scope.spawn(|| check(case));
        }
        for half in quick.chunks(quick.len().div_ceil(2).max(1)).map(<[_]>::to_vec) {
            scope.spawn(|| half.into_iter().for_each(&check));
        }
    });
}

pub fn recordings(host: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(host)
}

pub fn recording(host: &str, file: &str) -> String {
    std::fs::read_to_string(recordings(host).join(file)).unwrap()
}

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|cause| panic!("{cause}: {text}"))
}

/// The cells of each line of a table, split at ` | `.
pub fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = table.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| line.split(" | ").map(str::trim).collect())
}
