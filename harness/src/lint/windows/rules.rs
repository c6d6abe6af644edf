//! The `platform.windows-*` rules that are predicted from the files.

use std::path::Path;

use super::{calls, command, engine_start, file_names, source};
use crate::judge::Criteria;
use crate::model::{Cause, Finding, PLATFORM_SCENARIO, PREDICTED_RULES, Rule, Verdict};

/// A message lists at most this many problems.
const LISTED: usize = 6;

/// Returns one finding for each of the [`PREDICTED_RULES`]. `folder` is the folder that the user named.
pub fn judge_windows(criteria: &Criteria, folder: &Path) -> Vec<Finding> {
    let root = folder.join(&criteria.plugin.subfolder);
    let sources =
        if criteria.applies(Rule::WindowsCalls) { source::run_on_windows(criteria, &root) } else { Vec::new() };
    let judge_rule = |rule: Rule| {
        let finding = |verdict, message: String| criteria.finding(PLATFORM_SCENARIO, rule, verdict, message);
        if let Some(why) = criteria.unmet(rule.needs()) {
            return finding(Verdict::NotApplicable, why);
        }
        let problems = match rule {
            Rule::WindowsCommand => command::problems(criteria, &root),
            Rule::WindowsFiles => Ok(file_names::problems(&root)),
            _ if sources.is_empty() => Err("no Python or JavaScript file of the plugin runs on Windows"),
            Rule::WindowsCalls => Ok(sources.iter().flat_map(calls::problems).collect()),
            _ => Ok(engine_start::problems(&sources)),
        };
        match problems {
            Err(why) => finding(Verdict::NotApplicable, why.to_owned()),
            Ok(problems) if problems.is_empty() => {
                finding(Verdict::Pass, format!("as far as the files show, {}", rule.holds_when()))
            }
            Ok(mut problems) => {
                problems.truncate(LISTED);
                let message = format!("predicted from the files, and not seen in a run: {}", problems.join("\n"));
                let cause = Cause { text: rule.how_to_fix().to_owned(), key: None };
                Finding { cause: Some(cause), ..finding(Verdict::Warn, message) }
            }
        }
    };
    PREDICTED_RULES.map(judge_rule).into()
}
