//! Plays the chosen scenarios on a subject and gathers their findings into a [`Run`].

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use fake_rsrs::Operation;

use super::hearing::Hearing;
use super::schedule::Schedule;
use super::{Conclusion, Run, Selection, Subject, Workplace, requirements};
use crate::host::{LoadError, Reading};
use crate::judge::{
    Cause, Finding, PACKAGE_RULES, PACKAGE_SCENARIO, Rule, Verdict, judge_package, link_to_roots, reconcile,
};
use crate::play::live::unplayable;
use crate::scenario::{ScenarioFile, Step};

/// A plugin that spins or floods in every hook would otherwise cost its whole timeout in every scenario.
const HOPELESS_AFTER: usize = 4;

#[derive(Clone)]
pub struct Options<'a> {
    pub selection: Selection,
    pub seed: u64,
    pub jobs: usize,
    pub strict: bool,
    /// Keep the sandboxes of scenarios that fail.
    pub keep: bool,
    /// Keep every scenario's conversation, for a report that shows it.
    pub conversations: bool,
    /// Play timing failures again, one scenario at work at a time.
    pub confirms: bool,
    pub interrupted: &'a AtomicBool,
}

pub enum Progress<'a> {
    Planned(usize),
    Finished(&'a str),
    /// This many scenarios are played again, one working at a time.
    Confirming(usize),
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Choice(#[from] LoadError),
    #[error("cannot copy the plugin {}: {cause}", folder.display())]
    Staging { folder: PathBuf, cause: io::Error },
    #[error("the plugin needs `{0}`, which is not on PATH; install it and run again")]
    MissingInterpreter(&'static str),
    #[error("{0}; install it and run again")]
    UnfitInterpreter(String),
    #[error("a generated scenario is not valid: {0}")]
    Generated(#[from] crate::toml_file::FileError),
    #[error("the plugin needs Python packages that are not installed: {}; install them, or name another interpreter with --python", .0.join(", "))]
    MissingPackages(Vec<String>),
    #[error("interrupted")]
    Interrupted,
}

pub fn run_suite(
    subject: &Subject,
    scenarios: &[ScenarioFile],
    workplace: &Workplace,
    options: &Options,
    progress: &dyn Fn(Progress),
) -> Result<Run, RunError> {
    let began = Instant::now();
    let driver = subject.host.driven().filter(|_| subject.live.is_none()).map(|host| host.driver());
    if let Some(why) = driver.and_then(|driver| driver.interpreter.unfit(&workplace.tools.folder)) {
        return Err(RunError::UnfitInterpreter(why));
    }
    let missing = requirements::missing(&subject.loading(Reading::Kind).plugin.requirements, &workplace.tools.folder);
    if !missing.is_empty() {
        return Err(RunError::MissingPackages(missing));
    }
    let (mut results, mut planned) = (package_findings(subject, options), Vec::new());
    for file in scenarios {
        match plan(subject, file, workplace, options) {
            Some(findings) => results.extend(findings),
            None => planned.push(file),
        }
    }
    planned.sort_by_cached_key(|file| Reverse(likely_length(file)));
    progress(Progress::Planned(planned.len()));
    let mut hearings = hear_all(planned, subject, workplace, options, options.jobs, progress)?;
    if let Some(interpreter) = missing_interpreter(&hearings) {
        return Err(RunError::MissingInterpreter(interpreter));
    }

    let confirming = Instant::now();
    let suspects: Vec<&ScenarioFile> = hearings
        .extract_if(.., |hearing| options.confirms && hearing.load_could_explain())
        .map(Hearing::discard)
        .collect();
    if !suspects.is_empty() {
        progress(Progress::Confirming(suspects.len()));
        let alone = hear_all(suspects, subject, workplace, options, 1, progress)?;
        hearings.extend(alone.into_iter().map(Hearing::confirmed));
    }
    let confirming_seconds = confirming.elapsed().as_secs_f64();

    let mut played = Vec::new();
    for (scenario, findings) in hearings.into_iter().map(Hearing::close) {
        workplace.kept.fetch_or(scenario.sandbox.is_some(), Ordering::Relaxed);
        played.push(scenario);
        results.extend(findings);
    }
    played.sort_by(|a, b| a.id.cmp(&b.id));
    results.sort_by(|a, b| (a.rule, &a.scenario).cmp(&(b.rule, &b.scenario)));
    link_to_roots(&mut results);
    let mut run = Run {
        schema: Run::SCHEMA,
        host: subject.host.facts().id,
        host_facts: subject.host.facts(),
        live: subject.live.clone(),
        plugin: subject.folder.display().to_string(),
        plugin_version: subject.loading(Reading::Kind).plugin.version.clone(),
        seed: options.seed,
        strict: options.strict,
        seconds: began.elapsed().as_secs_f64(),
        unisolated: workplace.unisolated.clone(),
        conclusion: Conclusion::NoVerdict,
        promises: subject.promises.clone(),
        scenarios: played,
        confirming_seconds,
        results,
        stale: Vec::new(),
    };
    run.conclude();
    Ok(run)
}

/// Plugins wait longest for a write and least for the probe, so among stalls that is the order.
fn likely_length(file: &ScenarioFile) -> (u64, usize) {
    let patience = |step: &Step| match step.faults.first().map(|fault| fault.on) {
        Some(Some(Operation::Store) | None) => 18_000,
        Some(Some(Operation::Recall)) => 14_000,
        _ => 10_000,
    };
    (file.scenario.steps().map(|step| step.wait_ms().min(patience(step))).sum(), file.scenario.steps.len())
}

fn package_findings(subject: &Subject, options: &Options) -> Vec<Finding> {
    let under = |reading| {
        let standard = subject.standard(reading, options.seed);
        let Some(why) = &subject.loading(reading).refusal else { return judge_package(&standard, &subject.folder) };
        let cause = Some(Cause { text: Rule::PackageLoads.how_to_fix().to_owned(), key: None });
        let refused = Finding {
            cause,
            ..standard.finding(
                PACKAGE_SCENARIO,
                Rule::PackageLoads,
                Verdict::Fail,
                format!("the host refuses the plugin: {why}"),
            )
        };
        [refused]
            .into_iter()
            .chain(PACKAGE_RULES[1..].iter().map(|rule| standard.unloaded(PACKAGE_SCENARIO, *rule)))
            .collect()
    };
    let mut findings = reconcile(under(Reading::Harsh), under(Reading::Kind), &subject.doubts);
    // A refused plugin fails whatever was selected, since nothing else can be tested.
    let refusal = |finding: &Finding| {
        finding.rule == Rule::PackageLoads
            && finding.is_broken()
            && !options.selection.skips(PACKAGE_SCENARIO, finding.rule)
    };
    findings.retain(|finding| options.selection.includes(PACKAGE_SCENARIO, finding.rule) || refusal(finding));
    findings
}

/// The findings of a scenario that is not to be played; `None` if it is.
fn plan(subject: &Subject, file: &ScenarioFile, workplace: &Workplace, options: &Options) -> Option<Vec<Finding>> {
    let standard = subject.standard(Reading::Kind, options.seed);
    let (own, chosen) = (file.scenario.rules(), |rule: &Rule| options.selection.includes(&file.id, *rule));
    let not_live = subject.live.as_ref().and(subject.host.live()).and_then(|host| unplayable(host, &file.scenario));
    let locks_out = subject.host.real_only().is_some() && file.scenario.steps().any(|step| step.read_only_home);
    let not_live = not_live.or(locks_out.then_some("a real host needs to write under HOME itself"));
    let inapplicable = |rule: &Rule| {
        standard.unmet(&file.needs()).or_else(|| standard.unmet(rule.needs())).or(not_live.map(str::to_owned))
    };
    let applies = standard.unmet(&file.needs()).is_none()
        && (own.is_empty() || own.iter().any(|rule| inapplicable(rule).is_none()));
    let has_turns = file.scenario.steps().any(|step| step.mcp.is_none() && step.tools.is_none());
    let invariants = Rule::INVARIANTS.into_iter().filter(|_| has_turns && (applies || own.is_empty()));
    let rules: BTreeSet<Rule> = own.iter().copied().chain(invariants).filter(chosen).collect();
    let danger = workplace.danger_of(&file.scenario).or_else(|| workplace.danger_over_http(&subject.promises));
    let unplayed = |rule: &Rule| match (inapplicable(rule), &danger) {
        (Some(why), _) => Some(standard.finding(&file.id, *rule, Verdict::NotApplicable, why)),
        _ if subject.loading(Reading::Kind).refusal.is_some() => Some(standard.unloaded(&file.id, *rule)),
        (None, danger) => danger.as_ref().map(|why| standard.finding(&file.id, *rule, Verdict::Undetermined, why)),
    };
    rules.iter().map(unplayed).collect()
}

fn hear_all<'a>(
    files: Vec<&'a ScenarioFile>,
    subject: &'a Subject,
    workplace: &'a Workplace,
    options: &'a Options,
    jobs: usize,
    progress: &dyn Fn(Progress),
) -> Result<Vec<Hearing<'a>>, RunError> {
    let mut queue: VecDeque<Hearing> =
        files.into_iter().map(|file| Hearing::new(file, subject, workplace, options)).collect();
    let (mut schedule, mut finished) = (Schedule::new(jobs, options.interrupted), Vec::new());
    while let Some((mut hearing, played)) = schedule.next_played(|| queue.pop_front().map(Hearing::with_next_job)) {
        hearing.take(played);
        if hearing.is_complete() {
            progress(Progress::Finished(hearing.id()));
            finished.push(hearing);
        } else {
            queue.push_front(hearing);
        }
        if finished.len() >= HOPELESS_AFTER && finished.iter().all(|hearing| hearing.hopeless) {
            finished.extend(queue.drain(..).map(Hearing::given_up));
        }
    }
    if options.interrupted.load(Ordering::Relaxed) { Err(RunError::Interrupted) } else { Ok(finished) }
}

/// A plugin that never reached the engine and calls for an interpreter that is not here was not tested at all.
fn missing_interpreter(hearings: &[Hearing]) -> Option<&'static str> {
    let missing = hearings.iter().find_map(|hearing| hearing.missing_interpreter);
    missing.filter(|_| !hearings.iter().any(|hearing| hearing.interpreter_proved_needless))
}
