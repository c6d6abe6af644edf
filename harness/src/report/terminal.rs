//! The text report. It shows each root cause once, in the style of a compiler error, and then a summary.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};

use super::evidence::{model_view, show_calls, show_hook};
use super::groups::{self, Problem, rules_of, scenarios_of, some_of};
use super::layout::{BOLD, DIM, Page};
use super::next_step;
use crate::model::{Conclusion, Detail, Ending, Finding, HookRun, Rule, Run, Verdict};
use crate::text::{clip, count, name_of};

const SUMMARY_ORDER: [Verdict; 7] = [
    Verdict::Pass,
    Verdict::Fail,
    Verdict::Warn,
    Verdict::Known,
    Verdict::Undetermined,
    Verdict::Error,
    Verdict::NotApplicable,
];
const MAX_REPEATS: usize = 5;
const MAX_HOOKS: usize = 3;
const MAX_GROUPS: usize = 20;

pub fn render(run: &Run) -> String {
    let mut page = Page::default();
    let version = run.plugin_version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    page.line(&[
        (BOLD, &format!("{}{version} on {}", run.plugin, run.host_facts.name)),
        (DIM, &format!(" (known from {})", run.host_known_from())),
    ]);
    page.field("promises", &run.promises.describe().join("; "));
    page.field("isolation", run.unisolated.as_deref().unwrap_or_default());
    for problem in groups::problems(run) {
        page.blank();
        show_problem(&mut page, run, &problem);
    }
    for verdict in [Verdict::Error, Verdict::Undetermined, Verdict::Known] {
        show_unexplained(&mut page, run, verdict);
    }
    for entry in &run.stale {
        page.blank();
        page.line(&[(colour(Verdict::Fail), "stale baseline entry"), (BOLD, &format!(": {}", entry.message))]);
        page.line(&[(DIM, "  --> "), (Style::new(), &format!("{}:{}", entry.file, entry.line))]);
    }
    page.blank();
    summarise(&mut page, run);
    page.0
}

fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Pass => AnsiColor::Green.on_default().bold(),
        Verdict::Fail | Verdict::Error => AnsiColor::Red.on_default().bold(),
        Verdict::Warn => AnsiColor::Yellow.on_default().bold(),
        Verdict::Known | Verdict::Undetermined => AnsiColor::Cyan.on_default().bold(),
        Verdict::NotApplicable => DIM,
    }
}

fn show_problem(page: &mut Page, run: &Run, problem: &Problem) {
    let main_finding = problem.main_finding;
    let (headline, more) = main_finding.message.split_once('\n').unwrap_or((&main_finding.message, ""));
    page.line(&[
        (colour(main_finding.verdict), &format!("{}[{}]", name_of(main_finding.verdict), main_finding.rule)),
        (BOLD, &format!(": {headline}")),
    ]);
    page.field("and", more);
    if let Some(detail) = &main_finding.detail {
        page.line(&[(DIM, "  --> "), (Style::new(), &format!("{}:{}", detail.file, detail.line))]);
        page.line(&[(DIM, &format!("{:>4} | ", detail.line)), (Style::new(), &clip(&detail.source, 90))]);
    }
    page.field("rule", &format!("{}: {}", main_finding.level.label(), main_finding.rule.holds_when()));
    if let Some(Detail { title, setup, step, expected, event, .. }) = main_finding.detail.as_deref() {
        page.field("scenario", title);
        page.field("set-up", &setup.join("\n"));
        page.field(&format!("step {}", step.number), &step.action);
        // Without a diagnosis, any hook of the step may have left the orphan.
        let may_be_any = main_finding.rule == Rule::HookNoOrphans && main_finding.diagnosis.is_none();
        let mut hooks: Vec<&HookRun> = step.hooks.iter().filter(|hook| may_be_any || hook.event == *event).collect();
        hooks.sort_by_key(|hook| hook.output.ending == Ending::Exit(0) && hook.misread.is_none());
        hooks.truncate(MAX_HOOKS);
        if !may_be_any {
            page.data("payload", &hooks.first().map(|hook| clip(&hook.payload, 600)).unwrap_or_default());
        }
        page.side_by_side(("the model saw", &model_view(step, Some(*event))), ("expected", expected));
        for hook in hooks {
            show_hook(page, hook, hook.misread.is_some() || main_finding.diagnosis.is_some());
        }
        if let Some(server) = &step.server {
            page.field("server", &server.command);
            page.field("stderr", &server.stderr);
        }
        show_calls(page, step);
    }
    page.field("likely cause", main_finding.likely_cause().unwrap_or_default());
    page.field("how to fix", main_finding.how_to_fix().unwrap_or_default());
    if main_finding.confirmed_alone {
        page.field("confirmed", "a busy machine could cause this, so the scenario was played again on its own");
    }
    show_repeats(page, problem);
    page.field("it also", &problem.consequence_sentences().join("\n"));
    let kept_sandbox = run
        .scenarios
        .iter()
        .find(|scenario| scenario.id == main_finding.scenario)
        .and_then(|scenario| scenario.sandbox.as_ref());
    if let Some(sandbox) = kept_sandbox {
        page.unwrapped("sandbox", &sandbox.display().to_string());
    }
    if let Some(command) = &main_finding.rerun {
        page.unwrapped("rerun", command);
    }
}

/// Renders one problem without colours, for use in other report formats.
pub(super) fn plain_problem(run: &Run, problem: &Problem) -> String {
    let mut page = Page::default();
    show_problem(&mut page, run, problem);
    anstream::adapter::strip_str(&page.0).to_string()
}

pub(super) fn plain_failure(run: &Run, finding: &Finding) -> String {
    plain_problem(run, &Problem { main_finding: finding, repeats: Vec::new(), consequences: Vec::new() })
}

fn show_repeats(page: &mut Page, problem: &Problem) {
    let (same, different): (Vec<_>, Vec<_>) =
        problem.repeats.iter().partition(|repeat| repeat.message == problem.main_finding.message);
    let mut lines: Vec<String> = different
        .iter()
        .take(MAX_REPEATS)
        .map(|repeat: &&&Finding| format!("{}: {}", repeat.scenario, repeat.message))
        .collect();
    let named: Vec<&str> =
        same.iter().chain(different.iter().skip(MAX_REPEATS)).map(|repeat| repeat.scenario.as_str()).collect();
    if !named.is_empty() {
        lines.push(some_of(&named, 8));
    }
    page.field("also in", &lines.join("\n"));
}

fn show_unexplained(page: &mut Page, run: &Run, verdict: Verdict) {
    let groups = groups::unexplained(run, verdict);
    let shown = if verdict == Verdict::Known { groups.len() } else { MAX_GROUPS };
    for (message, findings) in groups.iter().take(shown) {
        page.blank();
        page.line(&[(colour(verdict), &format!("{}[{}]", name_of(verdict), some_of(&rules_of(findings), 3)))]);
        page.field("because", message);
        page.field("in", &some_of(&scenarios_of(findings), 6));
        page.field("next step", &next_step::for_finding(findings[0]).unwrap_or_default());
    }
    if groups.len() > shown {
        page.line(&[(DIM, &format!("… and {} more reasons; `--format json` lists them all", groups.len() - shown))]);
    }
}

fn summarise(page: &mut Page, run: &Run) {
    let verdicts = run.verdicts();
    for verdict in SUMMARY_ORDER {
        let rules: Vec<&str> =
            verdicts.iter().filter(|(_, found)| **found == verdict).map(|(rule, _)| rule.id()).collect();
        if !rules.is_empty() {
            let named = if verdict == Verdict::Pass { String::new() } else { some_of(&rules, 4) };
            page.line(&[(colour(verdict), &format!("{:>4} {:16}", rules.len(), name_of(verdict))), (DIM, &named)]);
        }
    }
    let mut remarks = BTreeSet::new();
    for finding in &run.results {
        if finding.verdict == Verdict::Pass && finding.message != finding.rule.holds_when() {
            remarks.insert(finding.message.as_str());
        }
    }
    for remark in remarks {
        page.field("observed", remark);
    }
    for sentence in &run.not_judged {
        page.field("not judged", sentence);
    }
    if let Some((why, next_step)) = next_step::for_run(run) {
        page.field("no verdict", &why);
        page.field("next step", &next_step);
    }
    let verdict = match run.conclusion {
        Conclusion::Conformant => Verdict::Pass,
        Conclusion::NotConformant => Verdict::Fail,
        Conclusion::NoVerdict => Verdict::Undetermined,
    };
    let mut totals = format!(": {}", count(verdicts.len(), "rule"));
    // `explore` keeps only the conversations that fail, so there may be no scenario.
    if !run.scenarios.is_empty() {
        totals.push_str(&format!(", {}", count(run.scenarios.len(), "scenario")));
    }
    totals.push_str(&format!(", {:.1} s", run.seconds));
    if run.confirming_seconds >= 0.05 {
        totals.push_str(&format!(" ({:.1} s of it confirming timing failures)", run.confirming_seconds));
    }
    totals.push_str(&format!(", seed {}", run.seed));
    page.line(&[(colour(verdict), &run.conclusion_text()), (Style::new(), &totals)]);
}
