//! The `package.*` rules, which are judged from the files as the host loaded them.

use std::path::Path;

use super::hook_command::missing_script;
use super::versions::version_conflict;
use crate::host::{EventData, HookHost};
use crate::judge::{Criteria, causes};
use crate::model::{Cause, EndOfTurn, Event, Finding, Hook, PACKAGE_RULES, PACKAGE_SCENARIO, Rule, Verdict};
use crate::plugin::{has_ending, own_files};
use crate::text::quote;

/// Files with these endings are made while a plugin runs, and do not belong in a release.
const LEFTOVER_ENDINGS: [&str; 4] = ["log", "pid", "tmp", "state"];
/// Below this range, the author meant seconds. Above it, the author meant milliseconds.
const PLAUSIBLE_TIMEOUT_MS: std::ops::Range<u64> = 200..1_000_000;
/// A message lists at most this many files.
const LISTED_FILES: usize = 10;

/// Returns one finding for each of the [`PACKAGE_RULES`]. `folder` is the folder that the user named.
pub fn judge_package(criteria: &Criteria, folder: &Path) -> Vec<Finding> {
    PACKAGE_RULES.map(|rule| judge_rule(rule, criteria, folder)).into()
}

fn judge_rule(rule: Rule, criteria: &Criteria, folder: &Path) -> Finding {
    if let Some(why) = why_not_applicable(rule, criteria) {
        return criteria.finding(PACKAGE_SCENARIO, rule, Verdict::NotApplicable, why);
    }
    let root = folder.join(&criteria.plugin.subfolder);
    let problems = match rule {
        Rule::PackageHooks => hook_problems(criteria, &root),
        Rule::PackageTimeouts => timeout_problems(criteria),
        Rule::PackageSkill => skill_problems(criteria),
        Rule::PackageClean => leftovers(&root).chain(version_conflict(folder, &root, &criteria.plugin.name)).collect(),
        _ => Vec::new(),
    };
    let is_about_hooks = rule == Rule::PackageHooks;
    if problems.is_empty() {
        return criteria.finding(PACKAGE_SCENARIO, rule, Verdict::Pass, rule.holds_when());
    }
    let key = if is_about_hooks { Some(causes::UNHOOKED.to_owned()) } else { None };
    let verdict = rule.level_on(criteria.host.info()).broken();
    Finding {
        cause: Some(Cause { text: rule.how_to_fix().to_owned(), key }),
        ..criteria.finding(PACKAGE_SCENARIO, rule, verdict, problems.join("\n"))
    }
}

fn why_not_applicable(rule: Rule, criteria: &Criteria) -> Option<String> {
    if let Some(why) = criteria.unmet(rule.needs()) {
        return Some(why);
    }
    match rule {
        Rule::PackageHooks if criteria.host.hooks().is_none() && criteria.plugin.dropped_hooks.is_empty() => {
            Some("on this host no file declares hooks".to_owned())
        }
        Rule::PackageSkill if criteria.plugin.skills.is_empty() => Some("the plugin ships no skill".to_owned()),
        _ => None,
    }
}

fn timeout_problems(criteria: &Criteria) -> Vec<String> {
    let mut problems = Vec::new();
    for hook in &criteria.plugin.hooks {
        let is_too_long = hook.timeout_ms >= PLAUSIBLE_TIMEOUT_MS.end && !hook.background;
        if is_too_long || hook.timeout_ms < PLAUSIBLE_TIMEOUT_MS.start {
            let seconds = hook.timeout_ms as f64 / 1000.0;
            problems.push(format!("the host reads the {} hook's timeout as {seconds} seconds", hook.event_name()));
        }
    }
    problems
}

fn skill_problems(criteria: &Criteria) -> Vec<String> {
    let mut problems = Vec::new();
    for skill in &criteria.plugin.skills {
        if let Some(why) = &skill.unlisted {
            problems.push(format!("`{}` is not listed: {why}", skill.path));
        }
    }
    problems
}

fn hook_problems(criteria: &Criteria, root: &Path) -> Vec<String> {
    let plugin = criteria.plugin;
    let mut problems = plugin.dropped_hooks.clone();
    let Some(host) = criteria.host.hooks() else { return problems };
    for hook in &plugin.hooks {
        if never_matches(host, hook) {
            let filter = match &hook.condition {
                Some(condition) if hook.event != Event::Tool => format!("`if` {}", quote(condition)),
                _ => format!("matcher {}", quote(hook.matcher.as_deref().unwrap_or_default())),
            };
            problems.push(format!("the {} hook's {filter} never matches on this host", hook.event_name()));
        }
    }
    for (name, hook) in plugin.all_hooks() {
        if let Some(why) = missing_script(criteria, host, hook, root) {
            problems.push(format!("the {name} hook {why}"));
        }
    }
    let mut promised_events = vec![Event::Prompt];
    if criteria.promises.end_of_turn != EndOfTurn::Nothing || criteria.promises.capture {
        promised_events.push(Event::Stop);
    }
    for event in promised_events {
        if plugin.hooks_on(event).next().is_none() {
            problems.push(format!("no {} hook is left for the host to run", host.event_name(event)));
        }
    }
    problems
}

/// Whether the hook's matcher or `if` keeps it from ever running.
///
/// A prompt or a tool name can be any text. So there, a valid pattern may match, and an invalid one is tried against
/// itself. A tool hook's `if` is not tried at all.
fn never_matches(host: &dyn HookHost, hook: &Hook) -> bool {
    let matcher = hook.matcher.clone().unwrap_or_default();
    let is_pattern = regress::Regex::new(&matcher).is_ok();
    let events = match hook.event {
        Event::Start => ["startup", "resume", "clear", "compact", "fork", "new"]
            .map(|source| EventData::Start { source: source.to_owned() })
            .to_vec(),
        Event::Stop => vec![EventData::Stop { active: false, reply: String::new() }, EventData::reply()],
        Event::Prompt | Event::Tool if is_pattern => return false,
        Event::Prompt => vec![EventData::Prompt { parts: vec![matcher], image: None, refired: false }],
        Event::Tool => vec![EventData::Tool { name: matcher, input: serde_json::Value::Null, id: String::new() }],
        _ => return false,
    };
    let mut hook = hook.clone();
    if hook.event == Event::Tool {
        hook.condition = None;
    }
    !events.iter().any(|event_data| host.selects(&hook, event_data))
}

fn leftovers(root: &Path) -> impl Iterator<Item = String> {
    let left = own_files(root).filter(|file| has_ending(file, &LEFTOVER_ENDINGS)).take(LISTED_FILES);
    left.map(move |file| format!("`{}` is shipped", file.strip_prefix(root).unwrap_or(&file).display()))
}
