//! A JSON report that an earlier run wrote.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::error::CliError;
use crate::host::Host;
use crate::model::{Run, Verdict};
use crate::plugin::has_ending;
use crate::run::Selection;

const MAX_BYTES: u64 = 256 << 20;

/// Whether the user means a report by this path, and not a plugin.
pub fn is_report(path: &Path) -> bool {
    has_ending(path, &["json"]) && !path.is_dir()
}

/// Returns the report's runs of the suite on `host`, with the selected results as they were before any baseline.
pub fn read_without_baseline(
    path: &Path,
    selection: &Selection,
    host: Option<&dyn Host>,
) -> Result<Vec<Run>, CliError> {
    let mut runs = read(path)?;
    runs.retain(|run| run.explored.is_none() && host.is_none_or(|host| host.info().id == run.host));
    for run in &mut runs {
        run.partial |= !selection.is_everything();
        run.results.retain(|finding| selection.reports(finding));
        for finding in run.results.iter_mut().filter(|finding| finding.verdict == Verdict::Known) {
            finding.verdict = if finding.cause.is_some() { finding.level.broken() } else { Verdict::Undetermined };
            finding.reason = None;
        }
    }
    Ok(runs)
}

/// Returns the runs in the report, one for each plugin and host.
fn read(path: &Path) -> Result<Vec<Run>, CliError> {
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
