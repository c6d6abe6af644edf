//! Plays the chosen scenarios on a subject and gathers their findings into a [`Results`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::Results;
use super::interpreters::CommandUse;
use super::pending_scenario::PendingScenario;
use super::plan::{findings_in_place_of, package_findings};
use super::{PluginUnderTest, RunEnv, Selection, requirements};
use crate::host::{Assume, LoadError};
use crate::judge::link_to_roots;
use crate::model::Operation;
use crate::scenario::{ScenarioFile, Step};
use crate::worker::{MachineFault, Pool, machine};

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
    Generated(#[from] crate::text::FileError),
    #[error("the plugin needs Python packages that are not installed: {}; install them, or name another interpreter with --python", .0.join(", "))]
    MissingPackages(Vec<String>),
    #[error("interrupted")]
    Interrupted,
}

pub fn run_suite(
    under_test: &PluginUnderTest,
    scenarios: &[ScenarioFile],
    run_env: &RunEnv,
    options: &Options,
    progress: &dyn Fn(Progress),
) -> Result<Results, RunError> {
    let began = Instant::now();
    if options.keep {
        run_env.scratch.protect_from_later_runs();
    }
    let driver = under_test.host.importing().map(|host| host.driver());
    if let Some(why) = driver.and_then(|driver| driver.interpreter(&run_env.tools.folder).err()) {
        return Err(RunError::UnfitInterpreter(why));
    }
    let missing = requirements::missing(&under_test.loading(Assume::Best).plugin.requirements, &run_env.tools.folder)?;
    if !missing.is_empty() {
        return Err(RunError::MissingPackages(missing));
    }
    let (mut results, mut planned) = (package_findings(under_test, options), Vec::new());
    for file in scenarios {
        match findings_in_place_of(under_test, file, run_env, options) {
            Some(findings) => results.extend(findings),
            None => planned.push(file),
        }
    }
    let pending_for = |file| PendingScenario::new(file, under_test, run_env, options);
    let hear = |mut files: Vec<_>| {
        files.sort_by_cached_key(|file: &&ScenarioFile| Reverse(likely_length(file)));
        progress(Progress::Planned(files.len()));
        run_all(files.into_iter().map(pending_for).collect(), options, options.jobs, progress)
    };
    let mut pending_scenarios = hear(planned)?;
    if run_env.unisolated.is_some() && !options.keep && under_test.staged.links_folders() {
        rule_out_linked_folders(&mut pending_scenarios, options, progress)?;
    }
    if under_test.restage_if_written(run_env)? {
        pending_scenarios = hear(pending_scenarios.into_iter().map(PendingScenario::discard).collect())?;
    }
    check_interpreters(&pending_scenarios, under_test, run_env)?;

    let confirming = Instant::now();
    let suspects: VecDeque<PendingScenario> = pending_scenarios
        .extract_if(.., |pending| options.confirms && pending.load_could_explain())
        .map(PendingScenario::afresh)
        .collect();
    if !suspects.is_empty() {
        progress(Progress::Confirming(suspects.len()));
        let alone = run_all(suspects, options, 1, progress)?;
        pending_scenarios.extend(alone.into_iter().map(PendingScenario::confirmed));
    }
    let confirming_seconds = confirming.elapsed().as_secs_f64();

    let mut played = Vec::new();
    for (scenario, findings) in pending_scenarios.into_iter().map(PendingScenario::close) {
        if scenario.sandbox.is_some() {
            run_env.scratch.keep();
        }
        played.push(scenario);
        results.extend(findings);
    }
    played.sort_by(|a, b| a.id.cmp(&b.id));
    results.sort_by(|a, b| (a.rule, &a.scenario).cmp(&(b.rule, &b.scenario)));
    link_to_roots(&mut results);
    let seconds = began.elapsed().as_secs_f64();
    Ok(Results { findings: results, scenarios: played, seconds, confirming_seconds, ..Results::default() })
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

fn run_all<'a>(
    mut queue: VecDeque<PendingScenario<'a>>,
    options: &Options,
    jobs: usize,
    progress: &dyn Fn(Progress),
) -> Result<Vec<PendingScenario<'a>>, RunError> {
    let (mut pool, mut finished) = (Pool::new(jobs, options.interrupted), Vec::new());
    while let Some((mut pending, played)) =
        pool.next_played(|| queue.pop_front().map(PendingScenario::with_next_job))?
    {
        pending.take(played);
        if !pending.has_passed() {
            // A hook that fails open says nothing when it cannot start a process.
            machine::check_processes()?;
        }
        if pending.is_complete() {
            progress(Progress::Finished(pending.id()));
            finished.push(pending);
        } else {
            queue.push_front(pending);
        }
        if finished.len() >= HOPELESS_AFTER && finished.iter().all(|pending| pending.hopeless) {
            finished.extend(queue.drain(..).map(PendingScenario::given_up));
        }
    }
    if options.interrupted.load(Ordering::Relaxed) { Err(RunError::Interrupted) } else { Ok(finished) }
}

/// Plays scenarios that did not pass again with real dependency folders. Code in a linked one is outside the plugin.
///
/// Real folders are slow, so one scenario stands for all with the same problems. If any result changes, the rest follow.
fn rule_out_linked_folders(
    pending_scenarios: &mut Vec<PendingScenario>,
    options: &Options,
    progress: &dyn Fn(Progress),
) -> Result<(), RunError> {
    let mut samples = BTreeMap::new();
    let mut rest = Vec::new();
    for pending in pending_scenarios.extract_if(.., |pending| !pending.has_passed()) {
        rest.extend(samples.insert(pending.problems(), pending));
    }
    let before: BTreeMap<_, _> =
        samples.iter().map(|(problems, sample)| (sample.id().to_owned(), problems.clone())).collect();
    let replay = |failed: Vec<_>| {
        progress(Progress::Planned(failed.len()));
        run_all(
            failed.into_iter().map(PendingScenario::afresh_with_real_folders).collect(),
            options,
            options.jobs,
            progress,
        )
    };
    let replayed = replay(samples.into_values().collect())?;
    if replayed.iter().any(|pending| before.get(pending.id()) != Some(&pending.problems())) {
        rest = replay(rest)?;
    }
    pending_scenarios.extend(replayed);
    pending_scenarios.extend(rest);
    Ok(())
}

/// Fails if a hook or a server was not tested at all, because its interpreter does not work on this machine.
fn check_interpreters(
    pending_scenarios: &[PendingScenario],
    under_test: &PluginUnderTest,
    run_env: &RunEnv,
) -> Result<(), RunError> {
    let mut commands = CommandUse::default();
    for pending in pending_scenarios {
        commands.add(&pending.commands, pending.has_passed());
    }
    let root = under_test.staged.folder.join(&under_test.loading(Assume::Best).plugin.subfolder);
    commands.check_interpreters(&root, &run_env.tools)
}
