//! Plays the chosen scenarios on a subject and gathers their findings into a [`Run`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use fake_rsrs::Operation;

use super::hearing::Hearing;
use super::interpreters::CommandUse;
use super::schedule::Schedule;
use super::unplayed::{findings_in_place_of, package_findings};
use super::{Conclusion, MachineFault, Run, Selection, Subject, Workplace, machine, requirements};
use crate::host::{LoadError, Reading};
use crate::judge::link_to_roots;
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
    #[error(transparent)]
    Machine(#[from] MachineFault),
    #[error(
        "nothing was played: the plugin could reach the real engine at {}, and this machine cannot prevent that ({why}). \
         Move that file aside, or run in a Linux container without it. To take the risk, give --allow-unconfined",
        engine.display()
    )]
    Unconfined { engine: PathBuf, why: String },
    #[error("the plugin needs `{program}`, which {fault}")]
    MissingInterpreter { program: String, fault: String },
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
    if options.keep {
        workplace.scratch.protect_from_later_runs();
    }
    let driver = subject.host.driven().filter(|_| subject.live.is_none()).map(|host| host.driver());
    if let Some(why) = driver.and_then(|driver| driver.interpreter(&workplace.tools.folder).err()) {
        return Err(RunError::UnfitInterpreter(why));
    }
    let missing = requirements::missing(&subject.loading(Reading::Kind).plugin.requirements, &workplace.tools.folder)?;
    if !missing.is_empty() {
        return Err(RunError::MissingPackages(missing));
    }
    let (mut results, mut planned) = (package_findings(subject, options), Vec::new());
    for file in scenarios {
        match findings_in_place_of(subject, file, workplace, options) {
            Some(findings) => results.extend(findings),
            None => planned.push(file),
        }
    }
    let hearing_of = |file| Hearing::new(file, subject, workplace, options);
    let hear = |mut files: Vec<_>| {
        files.sort_by_cached_key(|file: &&ScenarioFile| Reverse(likely_length(file)));
        progress(Progress::Planned(files.len()));
        hear_all(files.into_iter().map(hearing_of).collect(), options, options.jobs, progress)
    };
    let mut hearings = hear(planned)?;
    if workplace.unisolated.is_some() && !options.keep && subject.staged.links_folders() {
        rule_out_linked_folders(&mut hearings, options, progress)?;
    }
    if subject.restage_if_written(workplace)? {
        hearings = hear(hearings.into_iter().map(Hearing::discard).collect())?;
    }
    check_interpreters(&hearings, subject, workplace)?;

    let confirming = Instant::now();
    let suspects: VecDeque<Hearing> = hearings
        .extract_if(.., |hearing| options.confirms && hearing.load_could_explain())
        .map(Hearing::afresh)
        .collect();
    if !suspects.is_empty() {
        progress(Progress::Confirming(suspects.len()));
        let alone = hear_all(suspects, options, 1, progress)?;
        hearings.extend(alone.into_iter().map(Hearing::confirmed));
    }
    let confirming_seconds = confirming.elapsed().as_secs_f64();

    let mut played = Vec::new();
    for (scenario, findings) in hearings.into_iter().map(Hearing::close) {
        if scenario.sandbox.is_some() {
            workplace.scratch.keep();
        }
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
        explored: None,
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

fn hear_all<'a>(
    mut queue: VecDeque<Hearing<'a>>,
    options: &Options,
    jobs: usize,
    progress: &dyn Fn(Progress),
) -> Result<Vec<Hearing<'a>>, RunError> {
    let (mut schedule, mut finished) = (Schedule::new(jobs, options.interrupted), Vec::new());
    while let Some((mut hearing, played)) = schedule.next_played(|| queue.pop_front().map(Hearing::with_next_job))? {
        hearing.take(played);
        if !hearing.has_passed() {
            // A hook that fails open says nothing when it cannot start a process.
            machine::check_processes()?;
        }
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

/// Plays scenarios that did not pass again with real dependency folders. Code in a linked one is outside the plugin.
///
/// Real folders are slow, so one scenario stands for all with the same problems. If any result changes, the rest follow.
fn rule_out_linked_folders(
    hearings: &mut Vec<Hearing>,
    options: &Options,
    progress: &dyn Fn(Progress),
) -> Result<(), RunError> {
    let mut samples = BTreeMap::new();
    let mut rest = Vec::new();
    for hearing in hearings.extract_if(.., |hearing| !hearing.has_passed()) {
        rest.extend(samples.insert(hearing.problems(), hearing));
    }
    let before: BTreeMap<_, _> =
        samples.iter().map(|(problems, sample)| (sample.id().to_owned(), problems.clone())).collect();
    let replay = |failed: Vec<_>| {
        progress(Progress::Planned(failed.len()));
        hear_all(failed.into_iter().map(Hearing::afresh_with_real_folders).collect(), options, options.jobs, progress)
    };
    let replayed = replay(samples.into_values().collect())?;
    if replayed.iter().any(|hearing| before.get(hearing.id()) != Some(&hearing.problems())) {
        rest = replay(rest)?;
    }
    hearings.extend(replayed);
    hearings.extend(rest);
    Ok(())
}

/// Fails if a hook or a server was not tested at all, because its interpreter does not work on this machine.
fn check_interpreters(hearings: &[Hearing], subject: &Subject, workplace: &Workplace) -> Result<(), RunError> {
    let mut commands = CommandUse::default();
    for hearing in hearings {
        commands.add(&hearing.commands, hearing.has_passed());
    }
    let root = subject.staged.folder.join(&subject.loading(Reading::Kind).plugin.subfolder);
    commands.check_interpreters(&root, &workplace.tools)
}
