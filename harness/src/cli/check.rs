//! The main command: run the suite on each plugin and report.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::args::{OutputArgs, SuiteArgs, TargetArgs};
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::named_plugin::NamedPlugin;
use super::{PackageReference, output};
use crate::model::Verdict;
use crate::report::Format;
use crate::run::{Options, Progress, Results, Selection, run_suite};
use crate::scenario::{self, ScenarioFile};
use crate::text::inert;

pub fn check(
    target: &TargetArgs,
    suite: &SuiteArgs,
    output: &OutputArgs,
    reference: PackageReference,
) -> Result<Exit, CliError> {
    let scenarios = scenarios(&suite.scenarios)?;
    let selection = Selection::new(&suite.only, &suite.skip, &scenarios)?;
    output::check_destinations(output)?;
    let mut invocation = Invocation::prepare(target, reference, false)?;
    if selection.needs_config_places(&scenarios) {
        invocation.find_config_places()?;
    }
    let conversations = output.formats().any(|format| format == Format::Html);
    let options = Options { selection, conversations, strict: output.strict, keep: suite.keep, ..invocation.options() };
    let mut runs = Vec::new();
    for target in &invocation.targets {
        let mut results = run(&invocation, target, &scenarios, &suite.scenarios, &options)?;
        results.stale = target.baseline(&options.selection).apply(&mut results.findings);
        runs.push(results.into_run(&target.name, &target.under_test, &invocation.run_env, &options));
    }
    output::report(&runs, output)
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
    let bar = ProgressBar::new(0).with_style(
        ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {elapsed} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    let restart = |what: &'static str, scenarios: usize| {
        bar.set_prefix(what);
        bar.set_length(scenarios as u64);
        bar.set_position(0);
        bar.enable_steady_tick(Duration::from_millis(500));
    };
    let run = run_suite(&target.under_test, scenarios, &invocation.run_env, options, &|progress| match progress {
        Progress::Planned(count) => restart("playing", count),
        Progress::Confirming(count) => restart("confirming", count),
        Progress::Finished(id) => {
            bar.set_message(inert(id));
            bar.inc(1);
        }
    });
    bar.finish_and_clear();
    let mut results = run?;
    for finding in results.findings.iter_mut().filter(|finding| finding.verdict > Verdict::Pass) {
        let needs_strict = finding.verdict == Verdict::Warn && options.strict;
        finding.rerun = Some(target.rerun_command(folders, &finding.scenario, options.seed, needs_strict));
    }
    Ok(results)
}
