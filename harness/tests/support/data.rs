//! Readers for test data: recordings of real hosts, and tables that are written as text.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// The folder with a host's recordings.
pub fn recordings(host: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(host)
}

pub fn recording(host: &str, file: &str) -> String {
    std::fs::read_to_string(recordings(host).join(file)).unwrap()
}

/// The lines of a recording that has one JSON value on each line.
pub fn recorded_lines(host: &str, file: &str) -> Vec<Value> {
    recording(host, file).lines().map(json).collect()
}

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|cause| panic!("{cause}: {text}"))
}

/// The cells of each line of a table, split at ` | `.
pub fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = table.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| line.split(" | ").map(str::trim).collect())
}
