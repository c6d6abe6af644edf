//! The rules that are judged from the plugin's files, without playing anything.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

use super::hook_command::missing_script;
use crate::host::{EventData, HookHost};
use crate::judge::{Criteria, causes};
use crate::model::{Cause, EndOfTurn, Event, Finding, Hook, Rule, Verdict};
use crate::model::{PACKAGE_RULES, PACKAGE_SCENARIO};
use crate::plugin::{has_ending, own_files};
use crate::text::quote;

const LEFTOVER_ENDINGS: [&str; 4] = ["log", "pid", "tmp", "state"];

/// `folder` is what the author gave; `standard.plugin` is what the host made of it.
pub fn judge_package(criteria: &Criteria, folder: &Path) -> Vec<Finding> {
    let root = folder.join(&criteria.plugin.subfolder);
    let skills = &criteria.plugin.skills;
    let judge = |rule: Rule| {
        let undeclared = criteria.host.hooks().is_none() && criteria.plugin.dropped_hooks.is_empty();
        let unmet = criteria
            .unmet(rule.needs())
            .or((rule == Rule::PackageHooks && undeclared).then(|| "on this host no file declares hooks".to_owned()))
            .or((rule == Rule::PackageSkill && skills.is_empty()).then(|| "the plugin ships no skill".to_owned()));
        let problems = match rule {
            Rule::PackageHooks => hook_problems(criteria, &root),
            Rule::PackageSkill => skills
                .iter()
                .filter_map(|skill| Some(format!("`{}` is not listed: {}", skill.path, skill.unlisted.as_ref()?)))
                .collect(),
            Rule::PackageClean => {
                leftovers(&root).chain(version_conflict(folder, &root, &criteria.plugin.name)).collect()
            }
            _ => Vec::new(),
        };
        let finding = |verdict, message| criteria.finding(PACKAGE_SCENARIO, rule, verdict, message);
        match unmet {
            Some(why) => finding(Verdict::NotApplicable, why),
            None if problems.is_empty() => {
                let remark = if rule == Rule::PackageHooks { unplayed_hooks(criteria) } else { None };
                finding(Verdict::Pass, remark.unwrap_or_else(|| rule.holds_when().to_owned()))
            }
            None => {
                let cause = Cause {
                    text: rule.how_to_fix().to_owned(),
                    key: (rule == Rule::PackageHooks).then(|| causes::UNHOOKED.to_owned()),
                };
                Finding {
                    cause: Some(cause),
                    ..finding(rule.level_on(criteria.host.info()).broken(), problems.join("\n"))
                }
            }
        }
    };
    PACKAGE_RULES.map(judge).into()
}

fn hook_problems(criteria: &Criteria, root: &Path) -> Vec<String> {
    let (plugin, mut problems) = (criteria.plugin, criteria.plugin.dropped_hooks.clone());
    let Some(host) = criteria.host.hooks() else { return problems };
    for hook in &plugin.hooks {
        let name = hook.event.name();
        if never_matches(host, hook) {
            let (key, rule) = match &hook.condition {
                Some(condition) if hook.event != Event::Tool => ("`if`", condition.as_str()),
                _ => ("matcher", hook.matcher.as_deref().unwrap_or_default()),
            };
            problems.push(format!("the {name} hook's {key} {} never matches on this host", quote(rule)));
        }
        problems.extend(missing_script(criteria, host, hook, root).map(|why| format!("the {name} hook {why}")));
    }
    for (name, hook) in &plugin.unplayed_hooks {
        problems.extend(missing_script(criteria, host, hook, root).map(|why| format!("the {name} hook {why}")));
    }
    let promised = [
        Some(Event::Prompt),
        (criteria.promises.end_of_turn != EndOfTurn::Nothing || criteria.promises.capture).then_some(Event::Stop),
    ];
    let unhooked = promised.into_iter().flatten().filter(|event| plugin.hooks_on(*event).next().is_none());
    problems.extend(unhooked.map(|event| format!("no {} hook is left for the host to run", event.name())));
    problems
}

/// Names the events whose hooks no scenario runs, if there are any.
fn unplayed_hooks(criteria: &Criteria) -> Option<String> {
    let events: BTreeSet<&str> = criteria.plugin.unplayed_hooks.iter().map(|(event, _)| event.as_str()).collect();
    if events.is_empty() {
        return None;
    }
    Some(format!("not played: the hooks on {}; only their files were checked", Vec::from_iter(events).join(", ")))
}

/// A prompt or a tool name can be anything, so a matcher on those is only tried against itself, and a tool
/// hook's `if` not at all.
fn never_matches(host: &dyn HookHost, hook: &Hook) -> bool {
    let matcher = hook.matcher.clone().unwrap_or_default();
    let valid = regress::Regex::new(&matcher).is_ok();
    let events = match hook.event {
        Event::Start => ["startup", "resume", "clear", "compact", "fork", "new"]
            .map(|source| EventData::Start { source: source.to_owned() })
            .to_vec(),
        Event::End => return false,
        Event::Stop => vec![EventData::Stop { active: false, reply: String::new() }],
        Event::Prompt | Event::Tool if valid => return false,
        Event::Prompt => vec![EventData::Prompt { parts: vec![matcher], image: None, refired: false }],
        Event::Tool => vec![EventData::Tool { name: matcher, input: serde_json::Value::Null, id: String::new() }],
    };
    let hook = Hook { condition: hook.condition.clone().filter(|_| hook.event != Event::Tool), ..hook.clone() };
    !events.iter().any(|event_data| host.selects(&hook, event_data))
}

fn leftovers(root: &Path) -> impl Iterator<Item = String> {
    let left = own_files(root).filter(|file| has_ending(file, &LEFTOVER_ENDINGS)).take(10);
    left.map(move |file| format!("`{}` is shipped", file.strip_prefix(root).unwrap_or(&file).display()))
}

fn version_conflict(folder: &Path, root: &Path, name: &str) -> Option<String> {
    let is_manifest = |entry: &walkdir::DirEntry| {
        let file = entry.file_name().to_string_lossy();
        let hidden_folder = entry
            .path()
            .parent()
            .and_then(Path::file_name)
            .is_some_and(|parent| parent.to_string_lossy().starts_with('.'));
        (entry.depth() == 1 || hidden_folder)
            && (file.ends_with("plugin.json") || file == "package.json" || file == "marketplace.json")
    };
    let near =
        |top: &Path| WalkDir::new(top).max_depth(2).sort_by_file_name().into_iter().flatten().filter(is_manifest);
    let marketplaces = near(folder).filter(|entry| root != folder && entry.file_name() == "marketplace.json");
    let version = |entry: walkdir::DirEntry| {
        let manifest: serde_json::Value = serde_json::from_slice(&std::fs::read(entry.path()).ok()?).ok()?;
        let listed = manifest["plugins"].as_array().map(|plugins| plugins.iter().find(|plugin| plugin["name"] == name));
        let version = listed.unwrap_or(Some(&manifest))?["version"].as_str()?.to_owned();
        Some((entry.path().strip_prefix(folder).ok()?.display().to_string(), version))
    };
    let versions: Vec<(String, String)> = near(root).chain(marketplaces).filter_map(version).collect();
    let (first, other) = (versions.first()?, versions.iter().find(|(_, version)| *version != versions[0].1)?);
    Some(format!("`{}` says version {}, and `{}` says {}", first.0, first.1, other.0, other.1))
}
