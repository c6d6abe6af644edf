//! The text report. It shows each root cause once, in the style of a compiler error, and then a summary.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};

use super::evidence::{describe_promises, model_view, show_calls, show_cause, show_hook};
use super::groups::{self, Problem, rules_of, scenarios_of, some_of};
use super::layout::{BOLD, DIM, Page, padded};
use super::next_step;
use crate::model::{Conclusion, Detail, Ending, Finding, HookRun, Rule, Run, Verdict};
use crate::text::{clip, counted, translate};
use crate::tr;

const MAX_REPEATS: usize = 5;
const MAX_HOOKS: usize = 3;
const MAX_GROUPS: usize = 20;

pub fn render(run: &Run) -> String {
    let mut page = Page::default();
    let version = run.plugin_version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    page.line(&[
        (BOLD, &tr!("{plugin} on {host}", plugin = format!("{}{version}", run.plugin), host = run.host_facts.name)),
        (DIM, &tr!(" (known from {source})", source = run.host_known_from())),
    ]);
    page.field("promises", &describe_promises(&run.promises));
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
        page.line(&[(colour(Verdict::Fail), &tr!("stale baseline entry")), (BOLD, &format!(": {}", entry.message))]);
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
    let (headline, more) = match main_finding.translated_title() {
        Some(title) => (title, main_finding.message.as_str()),
        None => main_finding.message.split_once('\n').unwrap_or((&main_finding.message, "")),
    };
    page.line(&[
        (colour(main_finding.verdict), &format!("{}[{}]", main_finding.verdict.label(), main_finding.rule)),
        (BOLD, &format!(": {headline}")),
    ]);
    if main_finding.translated_title().is_some() {
        page.field("evidence", more);
    } else {
        page.field("and", more);
    }
    if let Some(detail) = &main_finding.detail {
        page.line(&[(DIM, "  --> "), (Style::new(), &format!("{}:{}", detail.file, detail.line))]);
        page.line(&[(DIM, &format!("{:>4} | ", detail.line)), (Style::new(), &clip(&detail.source, 90))]);
    }
    let level = translate(main_finding.level.label());
    page.field("rule", &tr!("{subject}: {text}", subject = level, text = translate(main_finding.rule.holds_when())));
    if let Some(Detail { title, setup, step, expected, event, .. }) = main_finding.detail.as_deref() {
        page.field("scenario", &translate(title));
        page.field("set-up", &setup.join("\n"));
        page.field(&tr!("step {number}", number = step.number), &translate(&step.action));
        // Without a diagnosis, any hook of the step may have left the orphan.
        let may_be_any = main_finding.rule == Rule::HookNoOrphans && main_finding.diagnosis.is_none();
        let mut hooks: Vec<&HookRun> = step.hooks.iter().filter(|hook| may_be_any || hook.event == *event).collect();
        hooks.sort_by_key(|hook| hook.output.ending == Ending::Exit(0) && hook.misread.is_none());
        hooks.truncate(MAX_HOOKS);
        if !may_be_any {
            page.data("payload", &hooks.first().map(|hook| clip(&hook.payload, 600)).unwrap_or_default());
        }
        page.side_by_side((&tr!("the model saw"), &model_view(step, Some(*event))), (&tr!("expected"), expected));
        for hook in hooks {
            show_hook(page, hook, hook.misread.is_some() || main_finding.diagnosis.is_some());
        }
        if let Some(server) = &step.server {
            page.field("server", &server.command);
            page.field("stderr", &server.stderr);
        }
        show_calls(page, step);
    }
    show_cause(page, main_finding);
    if main_finding.confirmed_alone {
        page.field("confirmed", &tr!("a busy machine could cause this, so the scenario was played again on its own"));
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
        page.line(&[(colour(verdict), &format!("{}[{}]", verdict.label(), some_of(&rules_of(findings), 3)))]);
        page.field("because", message);
        page.field("in", &some_of(&scenarios_of(findings), 6));
        page.field("next step", &next_step::for_finding(findings[0]).unwrap_or_default());
    }
    if groups.len() > shown {
        page.line(&[(
            DIM,
            &tr!("… and {number} more reasons; `--format json` lists them all", number = groups.len() - shown),
        )]);
    }
}

fn summarise(page: &mut Page, run: &Run) {
    let verdicts = run.verdicts();
    for verdict in Verdict::ALL {
        let rules: Vec<&str> =
            verdicts.iter().filter(|(_, found)| **found == verdict).map(|(rule, _)| rule.id()).collect();
        if !rules.is_empty() {
            let named = if verdict == Verdict::Pass { String::new() } else { some_of(&rules, 4) };
            page.line(&[
                (colour(verdict), &format!("{:>4} {}", rules.len(), padded(&verdict.label(), 16))),
                (DIM, &named),
            ]);
        }
    }
    let mut remarks = BTreeSet::new();
    for finding in &run.results {
        if finding.verdict == Verdict::Pass && finding.message != finding.rule.holds_when() {
            remarks.insert(finding.message.as_str());
        }
    }
    for remark in remarks {
        page.field("observed", &translate(remark));
    }
    for sentence in &run.not_judged {
        page.field("not judged", &translate(sentence));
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
    let mut totals = tr!(": {rules}", rules = counted(verdicts.len(), "rule"));
    // `explore` keeps only the conversations that fail, so there may be no scenario.
    if !run.scenarios.is_empty() {
        totals.push_str(&(tr!(", ") + &counted(run.scenarios.len(), "scenario")));
    }
    totals.push_str(&tr!(", {seconds} s", seconds = format!("{:.1}", run.seconds)));
    if run.confirming_seconds >= 0.05 {
        let seconds = format!("{:.1}", run.confirming_seconds);
        totals.push_str(&tr!(" ({seconds} s of it confirming timing failures)", seconds = seconds));
    }
    totals.push_str(&tr!(", seed {seed}", seed = run.seed));
    page.line(&[(colour(verdict), &run.conclusion_text()), (Style::new(), &totals)]);
}
