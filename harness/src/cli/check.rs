//! The main command: run the suite on each plugin and report.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::args::Cli;
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::last_run::LastRun;
use super::named_plugin::NamedPlugin;
use super::progress::{LiveFindings, ProgressView};
use super::{PackageReference, output};
use crate::model::{PACKAGE_SCENARIO, Run, Verdict};
use crate::report::Format;
use crate::run::{Options, Results, Selection, Suite, run_suite, run_suites};
use crate::scenario::{self, ScenarioFile};
use crate::tr;

pub fn check(cli: &Cli, reference: PackageReference, interrupted: Arc<AtomicBool>) -> Result<Exit, CliError> {
    let began = Instant::now();
    let Judged { mut runs, mut errors } = judge_all(cli, reference, interrupted)?;
    let is_several = runs.len() + errors.len() > 1;
    if !is_several && let Some((_, error)) = errors.pop() {
        return Err(error);
    }
    // The time includes copying the plugins, and removing the copies.
    for run in &mut runs {
        run.seconds = began.elapsed().as_secs_f64();
    }
    if !is_several {
        return output::report(&runs, &cli.output);
    }
    for (_, error) in &errors {
        error.show();
    }
    let unjudged: Vec<(String, String)> =
        errors.iter().map(|(name, error)| (name.clone(), error.to_string())).collect();
    let exit = output::report_several(&runs, &unjudged, &cli.output)?;
    let exits: Vec<Exit> = errors.iter().map(|(_, error)| error.exit()).chain([exit]).collect();
    Ok(Exit::worst_of(&exits).unwrap_or(exit))
}

/// The run of each plugin that was judged, and the name and the error of each other one.
struct Judged {
    runs: Vec<Run>,
    errors: Vec<(String, CliError)>,
}

fn judge_all(cli: &Cli, reference: PackageReference, interrupted: Arc<AtomicBool>) -> Result<Judged, CliError> {
    let scenarios = scenarios(&cli.suite.scenarios)?;
    let selection = Selection::new(&cli.suite.only, &cli.suite.skip, &scenarios)?;
    output::check_destinations(&cli.output)?;
    let mut invocation = Invocation::prepare_each(&cli.target, reference, false, interrupted)?;
    let mut errors = std::mem::take(&mut invocation.unloaded);
    let last_runs: Vec<Option<LastRun>> = invocation.targets.iter().map(LastRun::read).collect();
    let mut selections = Vec::new();
    for (target, last_run) in invocation.targets.iter().zip(&last_runs) {
        selections.push(if cli.edit_loop.failed {
            failed_part(&selection, target, last_run.as_ref(), cli)?
        } else {
            selection.clone()
        });
    }
    if selections.iter().any(|selection| selection.needs_config_places(&scenarios)) {
        invocation.find_config_places()?;
    }

    let mut all_options = Vec::new();
    for ((target, last_run), selection) in invocation.targets.iter().zip(&last_runs).zip(selections) {
        let usual = invocation.options();
        let repeats_seed = cli.edit_loop.failed && cli.target.seed.is_none();
        all_options.push(Options {
            selection,
            seed: last_run.as_ref().filter(|_| repeats_seed).map_or(usual.seed, |last_run| last_run.seed),
            conversations: cli.output.formats().any(|format| format == Format::Html),
            strict: cli.output.strict,
            keep: cli.suite.keep,
            fail_fast: cli.edit_loop.fail_fast,
            first: last_run.as_ref().map(|last_run| last_run.to_replay(cli.output.strict)).unwrap_or_default(),
            known: target.known_failures(),
            ..usual
        });
    }
    let pairs = || invocation.targets.iter().zip(&all_options);
    let suites: Vec<Suite> =
        pairs().map(|(target, options)| Suite { under_test: &target.under_test, options }).collect();
    let view = ProgressView::new(Some(LiveFindings::new(&invocation.targets, cli.output.format)));
    let all_results = run_suites(&suites, &scenarios, &invocation.run_env, &|progress| view.show(progress))?;

    let mut runs = Vec::new();
    for ((target, options), results) in pairs().zip(all_results) {
        let mut results = match results {
            Ok(results) => results,
            Err(error) => {
                errors.push((target.name.clone(), error.into()));
                continue;
            }
        };
        add_rerun_commands(&mut results, target, &cli.suite.scenarios, options);
        results.stale = target.baseline(&options.selection).apply_to(&mut results);
        let run = results.into_run(&target.name, &target.under_test, &invocation.run_env, options);
        LastRun::save(target, &run);
        runs.push(run);
    }
    Ok(Judged { runs, errors })
}

/// Returns the part of `selection` that `--failed` plays.
fn failed_part(
    selection: &Selection,
    target: &NamedPlugin,
    last_run: Option<&LastRun>,
    cli: &Cli,
) -> Result<Selection, CliError> {
    let no_record = || CliError::Usage(format!("--failed needs an earlier run of {} on this host", target.name));
    let mut scenarios = last_run.ok_or_else(no_record)?.to_replay(cli.output.strict);
    if scenarios.is_empty() {
        anstream::eprintln!("{}", tr!("nothing failed in the last run, so only the plugin's files are checked"));
        scenarios.insert(PACKAGE_SCENARIO.to_owned());
    }
    Ok(selection.within(scenarios))
}

/// Returns the built-in scenarios and those in `folders`.
pub fn scenarios(folders: &[PathBuf]) -> Result<Vec<ScenarioFile>, CliError> {
    let mut all = scenario::built_in()?;
    for folder in folders {
        for file in scenario::from_folder(folder)? {
            if let Some(other) = all.iter().find(|known| known.id == file.id) {
                return Err(CliError::Usage(format!(
                    "{} and {} both have the id `{}`; rename one",
                    file.source.name, other.source.name, file.id
                )));
            }
            all.push(file);
        }
    }
    Ok(all)
}

/// Plays the suite on one plugin. The baseline is not applied yet.
pub fn run(
    invocation: &Invocation,
    target: &NamedPlugin,
    scenarios: &[ScenarioFile],
    folders: &[PathBuf],
    options: &Options,
) -> Result<Results, CliError> {
    let view = ProgressView::new(None);
    let mut results =
        run_suite(&target.under_test, scenarios, &invocation.run_env, options, &|progress| view.show(progress))?;
    add_rerun_commands(&mut results, target, folders, options);
    Ok(results)
}

fn add_rerun_commands(results: &mut Results, target: &NamedPlugin, folders: &[PathBuf], options: &Options) {
    for finding in results.findings.iter_mut().filter(|finding| finding.verdict > Verdict::Pass) {
        let needs_strict = finding.verdict == Verdict::Warn && options.strict;
        finding.rerun = Some(target.rerun_command(folders, &finding.scenario, options.seed, needs_strict));
    }
}
