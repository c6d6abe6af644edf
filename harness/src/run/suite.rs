//! Plays the chosen scenarios on a plugin, and gathers their findings into a [`Results`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::interpreters::CommandUse;
use super::not_judged::not_judged;
use super::pending_scenario::PendingScenario;
use super::plan::{findings_in_place_of, package_findings};
use super::{PluginUnderTest, Results, RunEnv, RunError, Selection, requirements};
use crate::judge::link_to_roots;
use crate::model::Operation;
use crate::scenario::{ScenarioFile, Step};
use crate::worker::{Pool, machine};

/// If the plugin has to be stopped at once in this many scenarios, and works in none, the others are not played.
/// Each of them would take a whole timeout.
const GIVE_UP_AFTER: usize = 4;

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

/// Plays `scenarios` on one plugin, and returns their findings and those on the plugin's files.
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
    check_requirements(under_test, run_env)?;
    let mut results = Results { findings: package_findings(under_test, options), ..Results::default() };
    let drawn = scenarios.iter().map(|file| file.drawn(options.seed));
    let scenarios: Vec<ScenarioFile> = drawn.collect::<Result<_, _>>()?;
    let mut planned = Vec::new();
    for file in &scenarios {
        match findings_in_place_of(under_test, file, run_env, options) {
            Some(findings) => results.findings.extend(findings),
            None => planned.push(file),
        }
    }

    let mut played = play_files(planned, under_test, run_env, options, progress)?;
    if run_env.unisolated.is_some() && !options.keep && under_test.staged.links_folders() {
        rule_out_linked_folders(&mut played, options, progress)?;
    }
    if under_test.restage_if_written(run_env)? {
        let files = played.into_iter().map(PendingScenario::discard).collect();
        played = play_files(files, under_test, run_env, options, progress)?;
    }
    check_interpreters(&played, under_test, run_env)?;
    if options.confirms {
        let confirming = Instant::now();
        rule_out_load(&mut played, options, progress)?;
        results.confirming_seconds = confirming.elapsed().as_secs_f64();
    }

    played.sort_by(|a, b| a.id().cmp(b.id()));
    results.messages = played.iter().flat_map(|pending| pending.messages.clone()).collect();
    results.not_judged = not_judged(under_test, &played, &options.selection);
    for (scenario, findings) in played.into_iter().map(PendingScenario::close) {
        if scenario.sandbox.is_some() {
            run_env.scratch.keep();
        }
        results.scenarios.push(scenario);
        results.findings.extend(findings);
    }
    results.findings.sort_by(|a, b| (a.rule, &a.scenario).cmp(&(b.rule, &b.scenario)));
    link_to_roots(&mut results.findings);
    results.seconds = began.elapsed().as_secs_f64();
    Ok(results)
}

/// Fails if this machine lacks the driver's interpreter, or a Python package that the plugin declares.
fn check_requirements(under_test: &PluginUnderTest, run_env: &RunEnv) -> Result<(), RunError> {
    let tools = &run_env.tools.folder;
    if let Some(host) = under_test.host.importing() {
        host.driver().interpreter(tools).map_err(RunError::UnfitInterpreter)?;
    }
    let missing = requirements::missing(&under_test.plugin().requirements, tools)?;
    if missing.is_empty() { Ok(()) } else { Err(RunError::MissingPackages(missing)) }
}

/// Plays `files`, the longest first, so that no long scenario is left for the end.
fn play_files<'a>(
    mut files: Vec<&'a ScenarioFile>,
    under_test: &'a PluginUnderTest,
    run_env: &'a RunEnv,
    options: &'a Options,
    progress: &dyn Fn(Progress),
) -> Result<Vec<PendingScenario<'a>>, RunError> {
    files.sort_by_cached_key(|file| Reverse(likely_length(file)));
    progress(Progress::Planned(files.len()));
    let queue = files.into_iter().map(|file| PendingScenario::new(file, under_test, run_env, options)).collect();
    run_all(queue, options, options.jobs, progress)
}

/// Returns a key that sorts scenarios by how long they take: the time spent waiting, then the number of steps.
fn likely_length(file: &ScenarioFile) -> (u64, usize) {
    let waiting_ms = file.scenario.steps().map(|step| step.wait_ms().min(usual_timeout_ms(step))).sum();
    (waiting_ms, file.scenario.steps.len())
}

/// Estimates how long plugins wait for the call that fails in `step`. They wait longest for a write.
fn usual_timeout_ms(step: &Step) -> u64 {
    match step.faults.first().map(|fault| fault.on) {
        Some(Some(Operation::Store) | None) => 18_000,
        Some(Some(Operation::Recall)) => 14_000,
        _ => 10_000,
    }
}

/// Plays each scenario in `queue` until it is complete.
fn run_all<'a>(
    mut queue: VecDeque<PendingScenario<'a>>,
    options: &Options,
    jobs: usize,
    progress: &dyn Fn(Progress),
) -> Result<Vec<PendingScenario<'a>>, RunError> {
    let mut pool = Pool::new(jobs, options.interrupted);
    let mut finished = Vec::new();
    while let Some((mut pending, played)) =
        pool.next_played(|| queue.pop_front().map(PendingScenario::with_next_job))?
    {
        pending.add_play(played);
        if !pending.has_passed() {
            // A hook that cannot start a process usually hides that error, so the machine is checked here.
            machine::check_processes()?;
        }
        if pending.is_complete() {
            progress(Progress::Finished(pending.id()));
            finished.push(pending);
        } else {
            queue.push_front(pending);
        }
        if finished.len() >= GIVE_UP_AFTER && finished.iter().all(|pending| pending.stopped_at_once) {
            finished.extend(queue.drain(..).map(PendingScenario::given_up));
        }
    }
    if options.interrupted.load(Ordering::Relaxed) { Err(RunError::Interrupted) } else { Ok(finished) }
}

/// Plays the scenarios again whose failures a busy machine could have caused, with only one at work at a time.
fn rule_out_load(
    played: &mut Vec<PendingScenario>,
    options: &Options,
    progress: &dyn Fn(Progress),
) -> Result<(), RunError> {
    let doubtful = played.extract_if(.., |pending| pending.load_could_explain());
    let queue: VecDeque<PendingScenario> = doubtful.map(PendingScenario::restart).collect();
    if !queue.is_empty() {
        progress(Progress::Confirming(queue.len()));
        let alone = run_all(queue, options, 1, progress)?;
        played.extend(alone.into_iter().map(PendingScenario::confirmed));
    }
    Ok(())
}

/// Plays scenarios that did not pass again, with copies of the dependency folders in place of links. A link can cause a
/// failure, because code in a linked folder is really outside the plugin.
///
/// Copies are slow, so first one scenario is played for each set of problems. If any result changes, the rest follow.
fn rule_out_linked_folders(
    played: &mut Vec<PendingScenario>,
    options: &Options,
    progress: &dyn Fn(Progress),
) -> Result<(), RunError> {
    let mut samples = BTreeMap::new();
    let mut rest = Vec::new();
    for pending in played.extract_if(.., |pending| !pending.has_passed()) {
        if let Some(with_same_problems) = samples.insert(pending.problems(), pending) {
            rest.push(with_same_problems);
        }
    }
    let before: BTreeMap<_, _> =
        samples.iter().map(|(problems, sample)| (sample.id().to_owned(), problems.clone())).collect();
    let replay = |failed: Vec<_>| {
        progress(Progress::Planned(failed.len()));
        let queue = failed.into_iter().map(PendingScenario::restart_with_real_folders).collect();
        run_all(queue, options, options.jobs, progress)
    };
    let replayed = replay(samples.into_values().collect())?;
    if replayed.iter().any(|pending| before.get(pending.id()) != Some(&pending.problems())) {
        rest = replay(rest)?;
    }
    played.extend(replayed);
    played.extend(rest);
    Ok(())
}

/// Fails if a hook or a server was not tested at all, because its interpreter does not work on this machine.
fn check_interpreters(
    played: &[PendingScenario],
    under_test: &PluginUnderTest,
    run_env: &RunEnv,
) -> Result<(), RunError> {
    let mut commands = CommandUse::default();
    for pending in played {
        commands.add(&pending.commands, pending.has_passed());
    }
    let root = under_test.staged.folder.join(&under_test.plugin().subfolder);
    commands.check_interpreters(&root, &run_env.tools)
}
