//! The text report: each root cause once, in the manner of a compiler error, then a summary.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};

use super::evidence::{model_view, show_calls, show_hook};
use super::groups::{self, Problem, rules_of, scenarios_of, some_of};
use super::layout::{BOLD, DIM, Page};
use crate::model::{Conclusion, Detail, Finding, HookRun, Run, Verdict};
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
const MAX_GROUPS: usize = 20;

pub fn render(run: &Run) -> String {
    let mut page = Page::default();
    let version = run.plugin_version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    page.line(&[
        (BOLD, &format!("{}{version} on {}", run.plugin, run.host_facts.name)),
        (DIM, &format!(" (known from {})", run.host_known_from())),
    ]);
    page.field("held to", &run.promises.describe().join("; "));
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
    let lead = problem.lead;
    let (headline, more) = lead.message.split_once('\n').unwrap_or((&lead.message, ""));
    page.line(&[
        (colour(lead.verdict), &format!("{}[{}]", name_of(lead.verdict), lead.rule)),
        (BOLD, &format!(": {headline}")),
    ]);
    page.field("and", more);
    if let Some(detail) = &lead.detail {
        page.line(&[(DIM, "  --> "), (Style::new(), &format!("{}:{}", detail.file, detail.line))]);
        page.line(&[(DIM, &format!("{:>4} | ", detail.line)), (Style::new(), &clip(&detail.source, 90))]);
    }
    page.field("rule", &format!("{}: {}", lead.level.label(), lead.rule.holds_when()));
    if let Some(Detail { step, expected, event, .. }) = lead.detail.as_deref() {
        page.field(&format!("step {}", step.number), &step.action);
        let blamed: Vec<&HookRun> = step.hooks.iter().filter(|hook| hook.event == *event).take(3).collect();
        page.data("payload", &blamed.first().map(|hook| clip(&hook.payload, 600)).unwrap_or_default());
        page.side_by_side(("the model saw", &model_view(step, Some(*event))), ("expected", expected));
        blamed.iter().for_each(|hook| show_hook(page, hook, hook.misread.is_some() || hook.output.ending.overran()));
        if let Some(server) = &step.server {
            page.field("server", &server.command);
            page.field("stderr", &server.stderr);
        }
        show_calls(page, step);
    }
    page.field("likely cause", lead.cause.as_ref().map_or("", |cause| &cause.text));
    page.field(
        "confirmed",
        if lead.confirmed_alone {
            "load could explain it, so it was played again while no other scenario was at work"
        } else {
            ""
        },
    );
    show_repeats(page, problem);
    page.field("it also", &problem.knock_on().join("\n"));
    let kept = run
        .scenarios
        .iter()
        .find(|scenario| scenario.id == lead.scenario)
        .and_then(|scenario| scenario.sandbox.as_ref());
    kept.iter().for_each(|sandbox| page.unwrapped("sandbox", &sandbox.display().to_string()));
    lead.rerun.iter().for_each(|command| page.unwrapped("rerun", command));
}

/// One problem without colours, for reports that quote this one.
pub(super) fn plain_problem(run: &Run, problem: &Problem) -> String {
    let mut page = Page::default();
    show_problem(&mut page, run, problem);
    anstream::adapter::strip_str(&page.0).to_string()
}

pub(super) fn plain_failure(run: &Run, finding: &Finding) -> String {
    plain_problem(run, &Problem { lead: finding, repeats: Vec::new(), consequences: Vec::new() })
}

fn show_repeats(page: &mut Page, problem: &Problem) {
    let (same, different): (Vec<_>, Vec<_>) =
        problem.repeats.iter().partition(|repeat| repeat.message == problem.lead.message);
    let told =
        different.iter().take(MAX_REPEATS).map(|repeat: &&&Finding| format!("{}: {}", repeat.scenario, repeat.message));
    let named: Vec<&str> =
        same.iter().chain(different.iter().skip(MAX_REPEATS)).map(|repeat| repeat.scenario.as_str()).collect();
    page.field("also in", &told.chain((!named.is_empty()).then(|| some_of(&named, 8))).collect::<Vec<_>>().join("\n"));
}

fn show_unexplained(page: &mut Page, run: &Run, verdict: Verdict) {
    let groups = groups::unexplained(run, verdict);
    let shown = if verdict == Verdict::Known { groups.len() } else { MAX_GROUPS };
    for (message, findings) in groups.iter().take(shown) {
        page.blank();
        page.line(&[(colour(verdict), &format!("{}[{}]", name_of(verdict), some_of(&rules_of(findings), 3)))]);
        page.field("because", message);
        page.field("in", &some_of(&scenarios_of(findings), 6));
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
    let remarks = run
        .results
        .iter()
        .filter(|finding| finding.verdict == Verdict::Pass && finding.message != finding.rule.holds_when());
    remarks
        .map(|finding| finding.message.as_str())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .for_each(|remark| page.field("saw", remark));
    let verdict = match run.conclusion {
        Conclusion::Conformant => Verdict::Pass,
        Conclusion::NotConformant => Verdict::Fail,
        Conclusion::NoVerdict => Verdict::Undetermined,
    };
    let confirming = (run.confirming_seconds >= 0.05)
        .then(|| format!(" ({:.1} s of it confirming timing failures)", run.confirming_seconds));
    // `explore` keeps only the conversations that fail.
    let scenarios = (!run.scenarios.is_empty()).then(|| format!(", {}", count(run.scenarios.len(), "scenario")));
    let totals = format!(
        ": {}{}, {:.1} s{}, seed {}",
        count(verdicts.len(), "rule"),
        scenarios.unwrap_or_default(),
        run.seconds,
        confirming.unwrap_or_default(),
        run.seed
    );
    page.line(&[(colour(verdict), &run.conclusion_text()), (Style::new(), &totals)]);
}
