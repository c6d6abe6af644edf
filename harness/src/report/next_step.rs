//! What to do about a result that is neither a pass nor a failure.

use crate::model::{Conclusion, Finding, Level, Run, SCRIPT_FAILED, Verdict, never_loaded};
use crate::text::translate;
use crate::tr;

/// Returns the next thing to do about an undetermined finding or an error of the harness.
pub fn for_finding(finding: &Finding) -> Option<String> {
    let scenario = &finding.scenario;
    match (finding.verdict, &finding.next_step, finding.caused_by) {
        (Verdict::Undetermined, Some(next_step), _) => Some(translate(next_step)),
        (Verdict::Undetermined, None, Some(rule)) => {
            Some(tr!("Make `{rule}` pass first. Run with `--only {rule}` to see why it does not.", rule = rule))
        }
        (Verdict::Undetermined, None, None) => Some(tr!(
            "Remove that obstacle, and run again with `--only {scenario}`. If you cannot, accept the gap with \
             `respire-conform baseline`.",
            scenario = scenario
        )),
        (Verdict::Error, ..) if finding.message.starts_with(SCRIPT_FAILED) => {
            Some(tr!("This is no verdict on the plugin. Fix the host's script, and run again."))
        }
        (Verdict::Error, ..) => Some(tr!(
            "This is no verdict on the plugin. Run again with `--only {scenario} --keep`, and report a bug in \
             respire-conform if the error stays.",
            scenario = scenario
        )),
        _ => None,
    }
}

/// Returns why a run has no verdict, and the next thing to do.
pub fn for_run(run: &Run) -> Option<(String, String)> {
    if run.conclusion != Conclusion::NoVerdict {
        return None;
    }
    if never_loaded(&run.results) {
        let why = tr!("The host does not load the plugin, so no scenario shows what it does.");
        return Some((why, tr!("Fix `package.loads`. A baseline cannot accept it.")));
    }
    if let Some(error) = run.results.iter().find(|finding| finding.verdict == Verdict::Error) {
        let why = if error.message.starts_with(SCRIPT_FAILED) {
            tr!("The host's script failed in {scenario}.", scenario = error.scenario)
        } else {
            tr!("The harness itself failed in {scenario}.", scenario = error.scenario)
        };
        return Some((why, for_finding(error)?));
    }
    let is_open = |finding: &&Finding| finding.verdict == Verdict::Undetermined && finding.level == Level::Must;
    if let Some(open) = run.results.iter().find(is_open) {
        let why = tr!(
            "The MUST rule `{rule}` could not be tested in {scenario}.",
            rule = open.rule,
            scenario = open.scenario
        );
        return Some((why, for_finding(open)?));
    }
    let why = tr!("No selected rule could be checked on this host and plugin.");
    let next_step = tr!("Select more with `--only`, or check `--host` and the promises in `respire-conform.toml`.");
    Some((why, next_step))
}
