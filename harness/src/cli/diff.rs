//! `diff`: what broke, what was fixed and which messages changed between two versions of a plugin.

use super::args::{DiffArgs, TargetArgs};
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::progress::ProgressView;
use super::{PackageReference, check, output, saved_report};
use crate::model::{Changes, Run};
use crate::run::{Options, Selection, Suite, run_suites};
use crate::scenario::ScenarioFile;

pub fn diff(args: &DiffArgs, reference: PackageReference) -> Result<Exit, CliError> {
    let ([old, new], false) = (&args.target.plugins[..], args.target.reference) else {
        return Err(CliError::Usage(
            "`diff` takes two folders, archives or JSON reports: the old one and the new one".to_owned(),
        ));
    };
    let scenarios = check::scenarios(&args.suite.scenarios)?;
    let selection = Selection::new(&args.suite.only, &args.suite.skip, &scenarios)?;
    let mut to_play = args.target.clone();
    let mut sides = [Vec::new(), Vec::new()];
    for (side, path) in sides.iter_mut().zip([old, new]).filter(|(_, path)| saved_report::is_report(path)) {
        *side = saved_report::read_without_baseline(path, &selection, args.target.named_host()?)?;
        to_play.plugins.retain(|plugin| plugin != path);
        if let [run] = &side[..] {
            to_play.take_host_of(run);
            to_play.seed = to_play.seed.or(Some(run.seed));
        }
    }
    for run in play(&to_play, &scenarios, &selection, reference)? {
        let is_old = run.plugin == old.display().to_string() && sides[0].iter().all(|other| other.host != run.host);
        sides[usize::from(!is_old)].push(run);
    }

    let [old_runs, new_runs] = &sides;
    let mut exits = Vec::new();
    for new_run in new_runs {
        let Some(old_run) = counterpart(new_run, old_runs)? else { continue };
        let changes = Changes::between(old_run, new_run);
        let separator = if exits.is_empty() { "" } else { "\n" };
        output::print(&format!("{separator}{}", args.format.render(old_run, new_run, &changes)))?;
        exits.push(if !changes.broke.is_empty() {
            Exit::NotConformant
        } else if changes.is_inconclusive() {
            Exit::NoVerdict
        } else {
            Exit::Success
        });
    }
    let no_common_host = || CliError::Usage("the two are not for the same host; name one with --host".to_owned());
    Exit::worst_of(&exits).ok_or_else(no_common_host)
}

/// Returns the old run on the same host. If there are several, it is the one of the plugin with the same name.
fn counterpart<'a>(new_run: &Run, old_runs: &'a [Run]) -> Result<Option<&'a Run>, CliError> {
    let on_host: Vec<&Run> = old_runs.iter().filter(|run| run.host == new_run.host).collect();
    if on_host.len() < 2 {
        return Ok(on_host.first().copied());
    }
    let unclear =
        || CliError::Usage(format!("the old report has several plugins for this host, and none is {}", new_run.plugin));
    on_host.into_iter().find(|run| run.plugin == new_run.plugin).map(Some).ok_or_else(unclear)
}

/// Plays the plugins with one seed, and applies no baseline.
fn play(
    args: &TargetArgs,
    scenarios: &[ScenarioFile],
    selection: &Selection,
    reference: PackageReference,
) -> Result<Vec<Run>, CliError> {
    if args.plugins.is_empty() {
        return Ok(Vec::new());
    }
    let mut invocation = Invocation::prepare(args, reference, false)?;
    if selection.needs_config_places(scenarios) {
        invocation.find_config_places()?;
    }
    let options = &Options { selection: selection.clone(), ..invocation.options() };
    let suites: Vec<Suite> =
        invocation.targets.iter().map(|target| Suite { under_test: &target.under_test, options }).collect();
    let view = ProgressView::new(None);
    let all_results = run_suites(&suites, scenarios, &invocation.run_env, &|progress| view.show(progress))?;
    let mut runs = Vec::new();
    for (target, results) in invocation.targets.iter().zip(all_results) {
        runs.push(results?.into_run(&target.name, &target.under_test, &invocation.run_env, options));
    }
    Ok(runs)
}
