//! The file `hook.log`, with one line for each event. Outcomes are fixed words, so no prompt or memory is logged.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::config::Config;

const MAX_BYTES: u64 = 256_000;

/// Appends one line to the log in `folder`. A log that would exceed its size limit is emptied first.
pub fn append(
    folder: &Path,
    event: &'static str,
    outcome: &'static str,
    took: Duration,
    config: &Config,
) -> io::Result<()> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let mut entry = json!({"time": now.as_secs(), "event": event, "outcome": outcome, "ms": took.as_millis()});
    if !config.errors.is_empty() {
        entry["config"] = json!(config.errors);
    }
    if !config.unknown_keys.is_empty() {
        entry["unknown_keys"] = json!(config.unknown_keys);
    }
    let line = format!("{entry}\n");

    std::fs::create_dir_all(folder)?;
    let path = folder.join("hook.log");
    let mut file = OpenOptions::new().create(true).append(true).open(&path)?;
    if file.metadata()?.len() + line.len() as u64 > MAX_BYTES {
        // On Windows, a file that is open for appending cannot be shortened through that handle.
        File::create(&path)?;
    }
    file.write_all(line.as_bytes())
}
