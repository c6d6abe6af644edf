//! `baseline`: record today's failures in `respire-conform.toml`.

use std::path::Path;

use super::args::{BaselineArgs, TargetArgs};
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::named_plugin::NamedPlugin;
use super::{PackageReference, check, output, saved_report};
use crate::host;
use crate::model::{Conclusion, Finding, Rule, Run, Verdict, never_loaded};
use crate::plugin::{Accepted, BaselineEdit, Edited, KnownFailure, Settings};
use crate::report::Format;
use crate::run::{Baseline, Options, Results, Selection};
use crate::text::{TomlFile, counted, inert};
use crate::tr;

pub fn baseline(args: &BaselineArgs, reference: PackageReference) -> Result<Exit, CliError> {
    let scenarios = check::scenarios(&args.suite.scenarios)?;
    let selection = Selection::new(&args.suite.only, &args.suite.skip, &scenarios)?;
    Selection::new(&args.accept, &[], &scenarios)?;
    let mut target_args = args.target.clone();
    let report = take_report(&mut target_args, &selection)?;
    let mut invocation = Invocation::prepare(&target_args, reference, true)?;
    let target = invocation.only_target()?;
    let no_folder =
        || CliError::Usage(format!("{} has no folder to keep a baseline in; name a file with --config", target.name));
    let path = target.settings_path.clone().ok_or_else(no_folder)?;
    output::check_replaceable(&path)?;
    // A file that cannot take the edit is refused now, and not after the run.
    edited(&BaselineEdit::default(), &target.settings_file)?;
    if report.is_none() && selection.needs_config_places(&scenarios) {
        invocation.find_config_places()?;
    }
    let target = invocation.only_target()?;
    let mut options = Options { selection, keep: args.suite.keep, ..invocation.options() };
    let mut results = match report {
        Some(run) => {
            options.seed = run.seed;
            results_of(run)
        }
        None => check::run(&invocation, target, &scenarios, &args.suite.scenarios, &options)?,
    };

    let has_nothing_to_record = never_loaded(&results.findings);
    let outcome = if has_nothing_to_record {
        "nothing was written, because a plugin that does not load cannot be tested".to_owned()
    } else {
        record(&mut results, target, &path, args, &options.selection)?
    };
    let run = results.into_run(&target.name, &target.under_test, &invocation.run_env, &options);
    let report = Format::Text.render(std::slice::from_ref(&run));
    output::print(&format!("{report}\n{}: {outcome}\n", inert(&target.settings_file.name)))?;
    Ok(if has_nothing_to_record || run.conclusion == Conclusion::NoVerdict { Exit::NoVerdict } else { Exit::Success })
}

/// Takes a JSON report out of the arguments, if there is one, and lets it name what the arguments leave open.
fn take_report(args: &mut TargetArgs, selection: &Selection) -> Result<Option<Run>, CliError> {
    let Some(position) = args.plugins.iter().position(|path| saved_report::is_report(path)) else { return Ok(None) };
    let path = args.plugins.remove(position);
    let mut runs = saved_report::read_without_baseline(&path, selection, args.named_host()?)?;
    if let (2.., Some(plugin)) = (runs.len(), args.plugins.first()) {
        runs.retain(|run| Path::new(&run.plugin).canonicalize().ok() == plugin.canonicalize().ok());
    }
    let Ok([run]) = <[Run; 1]>::try_from(runs) else {
        return Err(CliError::Usage(format!(
            "{} does not hold exactly one run of the suite that fits; name the plugin and --host as that run did",
            path.display()
        )));
    };
    if args.plugins.is_empty() {
        args.plugins.push(run.plugin.clone().into());
    }
    args.take_host_of(&run);
    if args.host.is_none() {
        return Err(CliError::Usage(format!("the report is for the host `{}`; name its folder with --host", run.host)));
    }
    Ok(Some(run))
}

fn results_of(run: Run) -> Results {
    let Run { results: findings, partial: is_partial, scenarios, seconds, .. } = run;
    Results { findings, is_partial, is_saved: true, scenarios, seconds, ..Results::default() }
}

/// Writes the run's failures into the file, applies the new baseline to the run, and says what changed.
///
/// The file is read again under a lock, because its author or another run may have changed it during this run.
fn record(
    results: &mut Results,
    target: &NamedPlugin,
    path: &Path,
    args: &BaselineArgs,
    selection: &Selection,
) -> Result<String, CliError> {
    let unwritable = |cause| CliError::Write { path: path.to_owned(), cause };
    let _lock = output::lock_folder_of(path).map_err(unwritable)?;
    let text = TomlFile::read_or_empty(path)?.text;
    let current = TomlFile { name: target.settings_file.name.clone(), text };
    let settings = Settings::parse(&current, &host::ids())?;
    let baseline = Baseline { settings: &settings, file: &current, ..target.baseline(selection) };
    let stale = baseline.apply_to(results);
    let host = baseline.host;

    let failure = |finding: &Finding| KnownFailure {
        host: Some(host.to_owned()),
        rule: finding.rule,
        scenario: finding.scenario.clone(),
        reason: None,
    };
    // An entry that was added during the run may be about a newer plugin than the one that was played.
    let is_older_than_run = |index: &usize| {
        let entry = settings.baseline[*index].get_ref();
        target.settings.baseline.iter().any(|earlier| earlier.get_ref() == entry)
    };
    let reason = args.reason.clone().unwrap_or_default();
    let edit = BaselineEdit {
        remove: stale.iter().map(|entry| entry.index).filter(is_older_than_run).collect(),
        add: results.findings.iter().filter(|finding| finding.is_broken()).map(failure).collect(),
        accept: args
            .accept
            .iter()
            .map(|name| accepted(&results.findings, host, name, reason.clone()))
            .collect::<Result<_, _>>()?,
    };
    let new = edited(&edit, &current)?;
    let settings = Settings::parse(&new, &host::ids())?;
    if new.text != current.text {
        output::replace(path, &new.text).map_err(unwritable)?;
    }
    results.stale = Baseline { settings: &settings, file: &new, ..baseline }.apply_to(results);
    let added = counted(edit.add.len(), "failure");
    Ok(tr!(
        "{added} added, {removed} removed, {accepted} accepted as undetermined",
        added = added,
        removed = edit.remove.len(),
        accepted = edit.accept.len()
    ))
}

fn edited(edit: &BaselineEdit, file: &TomlFile) -> Result<TomlFile, CliError> {
    match edit.apply(&file.text).map_err(|cause| CliError::Usage(cause.to_string()))? {
        Edited::Text(text) => Ok(TomlFile { name: file.name.clone(), text }),
        Edited::InlineLists => Err(CliError::Usage(format!(
            "{} has the baseline as an inline list; write it as `[[baseline]]` tables",
            file.name
        ))),
    }
}

/// Makes the entry for `--accept NAME`, where the name is the id of a rule or of a scenario.
fn accepted(findings: &[Finding], host: &str, name: &str, reason: String) -> Result<Accepted, CliError> {
    let rule = Rule::by_id(name);
    let scenario = if rule.is_none() { Some(name.to_owned()) } else { None };
    let entry = Accepted { host: Some(host.to_owned()), rule, scenario, reason };
    let is_needed = findings
        .iter()
        .any(|finding| finding.verdict == Verdict::Undetermined && entry.covers(host, finding.rule, &finding.scenario));
    if is_needed {
        Ok(entry)
    } else {
        Err(CliError::Usage(format!(
            "`{name}` is not the id of a rule or scenario that is undetermined in this run, so nothing was written"
        )))
    }
}
