//! A JSON report that an earlier run wrote.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::error::CliError;
use crate::model::Run;
use crate::plugin::has_ending;

const MAX_BYTES: u64 = 256 << 20;

/// Whether the user means a report by this path, and not a plugin.
pub fn is_report(path: &Path) -> bool {
    has_ending(path, &["json"]) && !path.is_dir()
}

/// Returns the runs in the report, one for each plugin and host.
pub fn read(path: &Path) -> Result<Vec<Run>, CliError> {
    let unreadable =
        |why: &dyn std::fmt::Display| CliError::Usage(format!("cannot read the report {}: {why}", path.display()));
    if fs::metadata(path).map_err(|cause| unreadable(&cause))?.len() > MAX_BYTES {
        return Err(unreadable(&"it is over the limit of 256 MiB"));
    }
    let text = fs::read_to_string(path).map_err(|cause| unreadable(&cause))?;
    let runs = match serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| unreadable(&cause))? {
        Value::Array(runs) => runs,
        run => vec![run],
    };
    if runs.is_empty() || runs.iter().any(|run| run["schema"] != Run::SCHEMA) {
        return Err(unreadable(&"it is not a report of `--format json` with `schema` 1"));
    }
    runs.into_iter().map(|run| serde_json::from_value(run).map_err(|cause| unreadable(&cause))).collect()
}
