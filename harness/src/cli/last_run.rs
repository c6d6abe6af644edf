//! The record of what failed in a plugin's last run. It is kept in the user's cache, and holds only ids and a seed.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::named_plugin::NamedPlugin;
use super::output;
use crate::model::{Run, Verdict};

/// The cache keeps the records of this many plugins.
const KEPT_RECORDS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct LastRun {
    pub seed: u64,
    /// The scenarios that failed when they were last played.
    failed: BTreeSet<String>,
    warned: BTreeSet<String>,
}

impl LastRun {
    pub fn read(target: &NamedPlugin) -> Option<Self> {
        serde_json::from_slice(&fs::read(path_for(target)?).ok()?).ok()
    }

    /// Returns the scenarios that failed. Those with a warning count under `strict`, or if nothing failed.
    pub fn to_replay(&self, strict: bool) -> BTreeSet<String> {
        if strict || self.failed.is_empty() { &self.failed | &self.warned } else { self.failed.clone() }
    }

    /// Records `run`. After a partial run, the record still has the scenarios that were not played.
    pub fn save(target: &NamedPlugin, run: &Run) {
        let Some(path) = path_for(target) else { return };
        let mut record = Self::read(target).filter(|_| run.partial).unwrap_or_default();
        for finding in &run.results {
            record.failed.remove(&finding.scenario);
            record.warned.remove(&finding.scenario);
        }
        for finding in &run.results {
            match finding.verdict {
                Verdict::Fail | Verdict::Error => record.failed.insert(finding.scenario.clone()),
                Verdict::Warn => record.warned.insert(finding.scenario.clone()),
                _ => false,
            };
        }
        record.failed.extend(run.stale.iter().map(|entry| entry.scenario.clone()));
        record.seed = run.seed;
        // A machine without a writable cache still gets its verdict. `--failed` then says that it has no record.
        if output::replace(&path, &serde_json::json!(record).to_string()).is_ok() {
            remove_oldest(&output::folder_of(&path));
        }
    }
}

/// Returns the record's file. The reference plugin has none.
fn path_for(target: &NamedPlugin) -> Option<PathBuf> {
    let mut key = DefaultHasher::new();
    let under_test = &target.under_test;
    (Path::new(&target.name).canonicalize().ok()?, under_test.host.info().id, under_test.mode.is_real()).hash(&mut key);
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let cache = named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(cache.join(format!("respire-conform/last-runs/{:016x}.json", key.finish())))
}

fn remove_oldest(folder: &Path) {
    let mut records: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    if records.len() > KEPT_RECORDS {
        records.sort_by_cached_key(|record| record.metadata().and_then(|file| file.modified()).ok());
        for record in &records[..records.len() - KEPT_RECORDS] {
            // Another run may have removed it.
            let _ = fs::remove_file(record.path());
        }
    }
}
