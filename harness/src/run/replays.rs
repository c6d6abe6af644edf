//! Second plays, which rule out that a failure comes from the way in which the harness played the first.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::RunError;
use super::pending_scenario::PendingScenario;
use super::schedule::{Progress, Schedule};

/// From this many scenarios with the same failures, one is confirmed for all. Load does not repeat itself so exactly.
const CONFIRMED_ONCE_FROM: usize = 4;

/// Plays the scenarios again whose failures a busy machine could have caused, with only one at work at a time.
pub fn rule_out_load(played: &mut Vec<PendingScenario>, schedule: &Schedule) -> Result<(), RunError> {
    let doubtful = played.extract_if(.., |pending| pending.is_complete() && pending.load_could_explain()).collect();
    let alone = Schedule { jobs: 1, ..*schedule };
    let replayed = replay_by_sample(doubtful, CONFIRMED_ONCE_FROM, |queue| {
        (schedule.listener)(Progress::Confirming(queue.len()));
        alone.play(queue.into_iter().map(PendingScenario::restart_alone).collect())
    })?;
    played.extend(replayed);
    Ok(())
}

/// Plays scenarios that did not pass again, with copies of the shared folders in place of links. A link can cause a
/// failure, because code in a linked folder is really outside the plugin.
pub fn rule_out_linked_folders(played: &mut Vec<PendingScenario>, schedule: &Schedule) -> Result<(), RunError> {
    let failed = played.extract_if(.., |pending| !pending.has_passed()).collect();
    let replayed = replay_by_sample(failed, 2, |queue| {
        (schedule.listener)(Progress::Planned(queue.len()));
        schedule.play(queue.into_iter().map(PendingScenario::restart_with_real_folders).collect())
    })?;
    played.extend(replayed);
    Ok(())
}

/// Replays `scenarios`. Of `least` or more with the same problems, the quickest goes first, and the others follow only
/// if the result of such a sample changes.
fn replay_by_sample<'a>(
    scenarios: Vec<PendingScenario<'a>>,
    least: usize,
    replay: impl Fn(Vec<PendingScenario<'a>>) -> Result<Vec<PendingScenario<'a>>, RunError>,
) -> Result<Vec<PendingScenario<'a>>, RunError> {
    let mut groups: BTreeMap<_, Vec<PendingScenario>> = BTreeMap::new();
    for pending in scenarios {
        groups.entry((pending.under_test().folder.clone(), pending.problems())).or_default().push(pending);
    }
    let (mut first, mut rest, mut samples) = (Vec::new(), Vec::new(), Vec::new());
    for (key, mut group) in groups {
        if group.len() >= least {
            group.sort_by_key(PendingScenario::took);
            rest.extend(group.split_off(1));
            samples.push((group[0].id().to_owned(), key));
        }
        first.extend(group);
    }
    if first.is_empty() {
        return Ok(first);
    }
    let mut replayed = replay(first)?;
    let is_unchanged = |(id, (folder, problems)): &(String, (PathBuf, _))| {
        let mut same = replayed.iter().filter(|pending| pending.id() == id && pending.under_test().folder == *folder);
        same.all(|pending: &PendingScenario| pending.problems() == *problems)
    };
    if !samples.iter().all(is_unchanged) {
        rest = replay(rest)?;
    }
    replayed.extend(rest);
    Ok(replayed)
}
