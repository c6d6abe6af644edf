//! The report for GitHub Actions: an annotation for each root cause, and a step summary in Markdown.

use std::fmt::Write;

use super::{groups, next_step, terminal};
use crate::model::{Finding, Level, Run, Verdict};
use crate::text::{clip, inert, name_of};

pub fn annotations(run: &Run) -> String {
    let mut lines = String::new();
    let title = |finding: &Finding| format!("{} {} on {}", name_of(finding.verdict), finding.rule, run.host);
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
        annotate(&mut lines, "error", "stale baseline entry", Some((&entry.file, entry.line)), &entry.message);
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
                Some(next_step) => format!("{message}\nNext step: {next_step}"),
                None => message,
            };
            annotate(&mut lines, level, &title(findings[0]), None, &text);
        }
    }
    annotate(&mut lines, "notice", &format!("{} on {}", run.plugin, run.host), None, &run.conclusion_text());
    lines
}

fn annotate(lines: &mut String, level: &str, title: &str, place: Option<(&str, usize)>, message: &str) {
    let data = |text: &str| inert(text).replace('%', "%25").replace('\n', "%0A").replace("##[", "##\\[");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place.map(|(file, line)| format!(",file={},line={line}", property(file))).unwrap_or_default();
    let _ = writeln!(lines, "::{level} title={}{place}::{}", property(title), data(message));
}

pub fn step_summary(run: &Run) -> String {
    let mut page =
        format!("## {} on {}: {}\n\n", escape(&run.plugin), escape(&run.host_facts.name), run.conclusion_text());
    let _ = writeln!(
        page,
        "{}. Seed {}. The host is known from {}.\n",
        run.tally(),
        run.seed,
        escape(&run.host_known_from())
    );
    if let Some((why, next_step)) = next_step::for_run(run) {
        let _ = writeln!(page, "{} Next step: {}\n", escape(&why), escape(&next_step));
    }
    let mut rows = Vec::new();
    for problem in groups::problems(run) {
        let texts = [problem.main_finding.message.clone()].into_iter().chain(problem.consequence_sentences());
        rows.push((
            name_of(problem.main_finding.verdict),
            problem.main_finding.rule.to_string(),
            problem.main_finding.scenario.clone(),
            texts.collect::<Vec<_>>().join("; it also "),
        ));
    }
    rows.extend(
        run.stale
            .iter()
            .map(|entry| ("stale".to_owned(), entry.rule.to_string(), entry.scenario.clone(), entry.message.clone())),
    );
    for verdict in [Verdict::Error, Verdict::Undetermined, Verdict::Known] {
        for (message, findings) in groups::unexplained(run, verdict) {
            rows.push((
                name_of(verdict),
                groups::some_of(&groups::rules_of(&findings), 3),
                groups::some_of(&groups::scenarios_of(&findings), 3),
                message,
            ));
        }
    }
    if !rows.is_empty() {
        page.push_str("| Verdict | Rule | Scenario | What happened |\n|---|---|---|---|\n");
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
