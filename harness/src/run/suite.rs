//! Plays the chosen scenarios on plugins, and gathers each plugin's findings into a [`Results`].

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::interpreters::CommandUse;
use super::not_judged::not_judged;
use super::order::play_order;
use super::pending_scenario::PendingScenario;
use super::plan::{findings_in_place_of, package_findings};
use super::replays::{rule_out_linked_folders, rule_out_load};
use super::schedule::{Listener, Progress, Schedule};
use super::{PluginUnderTest, Results, RunEnv, RunError, Selection, requirements};
use crate::judge::link_to_roots;
use crate::model::{Finding, Rule, Verdict};
use crate::scenario::ScenarioFile;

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
    /// Start no further scenario after the first finding that fails the run.
    pub fail_fast: bool,
    /// The scenarios that are played before all others.
    pub first: BTreeSet<String>,
    /// The rule and the scenario of each failure that the baseline accepts.
    pub known: BTreeSet<(Rule, String)>,
    pub interrupted: &'a AtomicBool,
}

/// One plugin of a run, with the options for it.
#[derive(Clone, Copy)]
pub struct Suite<'a> {
    pub under_test: &'a PluginUnderTest,
    pub options: &'a Options<'a>,
}

impl Options<'_> {
    /// Whether `finding` is a failure or a warning that the baseline does not accept.
    pub fn is_news(&self, finding: &Finding) -> bool {
        finding.is_broken() && !self.known.contains(&(finding.rule, finding.scenario.clone()))
    }

    /// Whether `finding` ends the run early.
    pub(super) fn stops_at(&self, finding: &Finding) -> bool {
        self.fail_fast && self.is_news(finding) && (self.strict || finding.verdict == Verdict::Fail)
    }
}

/// Plays `scenarios` on one plugin, and returns their findings and those on the plugin's files.
pub fn run_suite(
    under_test: &PluginUnderTest,
    scenarios: &[ScenarioFile],
    run_env: &RunEnv,
    options: &Options,
    listener: Listener,
) -> Result<Results, RunError> {
    run_suites(&[Suite { under_test, options }], scenarios, run_env, listener)?.remove(0)
}

/// Plays `scenarios` on several plugins in one schedule. An inner error concerns only its own plugin.
pub fn run_suites(
    suites: &[Suite],
    scenarios: &[ScenarioFile],
    run_env: &RunEnv,
    listener: Listener,
) -> Result<Vec<Result<Results, RunError>>, RunError> {
    let began = Instant::now();
    let Some(Suite { options: shared, .. }) = suites.first() else { return Ok(Vec::new()) };
    if shared.keep {
        run_env.scratch.protect_from_later_runs();
    }
    let mut drawn = Vec::new();
    for suite in suites {
        drawn.push(scenarios.iter().map(|file| file.drawn(suite.options.seed)).collect::<Result<Vec<_>, _>>()?);
    }
    let mut all_results = Vec::new();
    let mut queue = Vec::new();
    for (suite, files) in suites.iter().zip(&drawn) {
        let fit = check_requirements(suite.under_test, run_env);
        all_results.push(fit.map(|()| plan(*suite, files, run_env, &mut queue)));
    }

    let schedule = Schedule { jobs: shared.jobs, interrupted: shared.interrupted, listener };
    listener(Progress::Planned(queue.len()));
    for (suite, results) in suites.iter().zip(&mut all_results) {
        let Ok(results) = results else { continue };
        for finding in results.findings.iter().filter(|finding| suite.options.is_news(finding)) {
            listener(Progress::Found(suite.under_test, finding));
        }
        if results.findings.iter().any(|finding| suite.options.stops_at(finding)) {
            let left_out = queue.extract_if(.., |pending| pending.is_for(suite.under_test));
            results.unplayed = left_out.map(|pending| pending.id().to_owned()).collect();
        }
    }
    queue.sort_by_cached_key(|pending| play_order(pending.file(), &pending.options().first));
    let mut played = schedule.play(queue)?;

    let mut checked = Vec::new();
    for (suite, results) in suites.iter().zip(&mut all_results) {
        let mut own = played.extract_if(.., |pending| pending.is_for(suite.under_test)).collect();
        rule_out_shared_files(&mut own, *suite, run_env, &schedule)?;
        match check_interpreters(&own, suite.under_test, run_env) {
            Ok(()) => checked.extend(own),
            Err(fault) => *results = Err(fault),
        }
    }
    let confirming = Instant::now();
    if shared.confirms {
        rule_out_load(&mut checked, &schedule)?;
    }
    let confirming_seconds = confirming.elapsed().as_secs_f64();

    for (suite, results) in suites.iter().zip(&mut all_results) {
        let Ok(results) = results else { continue };
        gather(checked.extract_if(.., |pending| pending.is_for(suite.under_test)).collect(), *suite, run_env, results);
        results.confirming_seconds = confirming_seconds;
        results.seconds = began.elapsed().as_secs_f64();
    }
    Ok(all_results)
}

/// Adds the scenarios that must be played to `queue`, and returns the findings that need no play.
fn plan<'a>(
    suite: Suite<'a>,
    files: &'a [ScenarioFile],
    run_env: &'a RunEnv,
    queue: &mut Vec<PendingScenario<'a>>,
) -> Results {
    let Suite { under_test, options } = suite;
    let mut findings = package_findings(under_test, options);
    for file in files {
        match findings_in_place_of(under_test, file, run_env, options) {
            Some(in_place) => findings.extend(in_place),
            None => queue.push(PendingScenario::new(file, under_test, run_env, options)),
        }
    }
    Results { findings, ..Results::default() }
}

/// Plays scenarios again whose results may come from the files that sandboxes share.
fn rule_out_shared_files(
    played: &mut Vec<PendingScenario>,
    Suite { under_test, options }: Suite,
    run_env: &RunEnv,
    schedule: &Schedule,
) -> Result<(), RunError> {
    if !options.keep && under_test.has_linked_folders(run_env) {
        rule_out_linked_folders(played, schedule)?;
    }
    if under_test.restage_if_written(run_env)? {
        (schedule.listener)(Progress::Planned(played.len()));
        *played = schedule.play(played.drain(..).map(PendingScenario::restart).collect())?;
    }
    Ok(())
}

/// Adds the findings of one plugin's scenarios to its `results`.
fn gather(mut played: Vec<PendingScenario>, suite: Suite, run_env: &RunEnv, results: &mut Results) {
    let unplayed = played.extract_if(.., |pending| !pending.is_complete());
    results.unplayed.extend(unplayed.map(|pending| pending.restart().id().to_owned()));
    played.sort_by(|a, b| a.id().cmp(b.id()));
    results.is_partial = !suite.options.selection.is_everything() || !results.unplayed.is_empty();
    results.messages = played.iter().flat_map(|pending| pending.messages.clone()).collect();
    results.not_judged = not_judged(suite.under_test, &played, results.is_partial);
    for (scenario, findings) in played.into_iter().map(PendingScenario::close) {
        if scenario.sandbox.is_some() {
            run_env.scratch.keep();
        }
        results.scenarios.push(scenario);
        results.findings.extend(findings);
    }
    results.findings.sort_by(|a, b| (a.rule, &a.scenario).cmp(&(b.rule, &b.scenario)));
    link_to_roots(&mut results.findings);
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
    commands.check_interpreters(&under_test.staged_root(), &run_env.tools)
}
