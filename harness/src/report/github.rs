//! The report for GitHub Actions: an annotation for each root cause, and a step summary in Markdown.

use std::fmt::Write;

use super::{groups, next_step, terminal};
use crate::model::{Finding, Level, Run, Verdict};
use crate::text::{clip, inert};
use crate::tr;

pub fn annotations(run: &Run) -> String {
    let mut lines = String::new();
    let title = |finding: &Finding| {
        tr!("{verdict} {rule} on {host}", verdict = finding.verdict.label(), rule = finding.rule, host = run.host)
    };
    for problem in groups::problems(run) {
        let main_finding = problem.main_finding;
        let level = if main_finding.verdict == Verdict::Fail || run.strict { "error" } else { "warning" };
        // Built-in scenarios are not files of the user's repository.
        let place = main_finding
            .detail
            .as_ref()
            .filter(|detail| !detail.file.starts_with(crate::scenario::BUILT_IN))
            .map(|detail| (detail.file.as_str(), detail.line));
        annotate(&mut lines, level, &title(main_finding), place, &terminal::plain_problem(run, &problem));
    }
    for entry in &run.stale {
        annotate(&mut lines, "error", &tr!("stale baseline entry"), Some((&entry.file, entry.line)), &entry.message);
    }
    for verdict in [Verdict::Error, Verdict::Undetermined, Verdict::Known] {
        for (message, findings) in groups::unexplained(run, verdict) {
            let fails_run = verdict == Verdict::Error || findings.iter().any(|finding| finding.level == Level::Must);
            let level = if verdict == Verdict::Known {
                "notice"
            } else if fails_run {
                "error"
            } else {
                "warning"
            };
            let text = match next_step::for_finding(findings[0]) {
                Some(next_step) => format!("{message}\n{}", tr!("Next step: {next}", next = next_step)),
                None => message,
            };
            annotate(&mut lines, level, &title(findings[0]), None, &text);
        }
    }
    annotate(
        &mut lines,
        "notice",
        &tr!("{plugin} on {host}", plugin = run.plugin, host = run.host),
        None,
        &run.conclusion_text(),
    );
    lines
}

fn annotate(lines: &mut String, level: &str, title: &str, place: Option<(&str, usize)>, message: &str) {
    let data = |text: &str| inert(text).replace('%', "%25").replace('\n', "%0A").replace("##[", "##\\[");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place.map(|(file, line)| format!(",file={},line={line}", property(file))).unwrap_or_default();
    let _ = writeln!(lines, "::{level} title={}{place}::{}", property(title), data(message));
}

pub fn step_summary(run: &Run) -> String {
    let heading = tr!("{plugin} on {host}", plugin = escape(&run.plugin), host = escape(&run.host_facts.name));
    let facts = tr!(
        "{tally}. Seed {seed}. The host is known from {source}.",
        tally = run.tally(),
        seed = run.seed,
        source = escape(&run.host_known_from())
    );
    let mut page = format!("## {heading}: {}\n\n{facts}\n\n", run.conclusion_text());
    if let Some((why, next_step)) = next_step::for_run(run) {
        let _ = writeln!(page, "{} {}\n", escape(&why), tr!("Next step: {next}", next = escape(&next_step)));
    }
    let mut rows = Vec::new();
    for problem in groups::problems(run) {
        let mut message = problem.main_finding.message.clone();
        if let Some(title) = problem.main_finding.translated_title() {
            message = tr!("{subject}: {text}", subject = title, text = message);
        }
        let texts = [message].into_iter().chain(problem.consequence_sentences());
        rows.push((
            problem.main_finding.verdict.label(),
            problem.main_finding.rule.to_string(),
            problem.main_finding.scenario.clone(),
            texts.collect::<Vec<_>>().join(&tr!("; it also ")),
        ));
    }
    rows.extend(
        run.stale
            .iter()
            .map(|entry| (tr!("stale"), entry.rule.to_string(), entry.scenario.clone(), entry.message.clone())),
    );
    for verdict in [Verdict::Error, Verdict::Undetermined, Verdict::Known] {
        for (message, findings) in groups::unexplained(run, verdict) {
            rows.push((
                verdict.label(),
                groups::some_of(&groups::rules_of(&findings), 3),
                groups::some_of(&groups::scenarios_of(&findings), 3),
                message,
            ));
        }
    }
    if !rows.is_empty() {
        let _ = writeln!(page, "{}\n|---|---|---|---|", tr!("| Verdict | Rule | Scenario | What happened |"));
    }
    for (verdict, rule, scenario, message) in rows {
        let _ = writeln!(page, "| {verdict} | `{rule}` | {} | {} |", escape(&scenario), escape(&clip(&message, 500)));
    }
    page + "\n"
}

/// Escapes text for Markdown, where a backslash makes any ASCII punctuation literal.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in inert(text).replace('\n', " ").chars() {
        if character.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
