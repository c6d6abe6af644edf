//! `baseline`: record today's failures in `respire-conform.toml`.

use std::io::Write;
use std::path::Path;

use super::args::BaselineArgs;
use super::error::{CliError, Exit};
use super::target::Stage;
use super::{PackageReference, check, output};
use crate::judge::{Finding, Rule, Verdict};
use crate::plugin::{Accepted, BaselineEdit, Edited, KnownFailure};
use crate::report::Format;
use crate::run::{Conclusion, Options, Run, Selection};
use crate::text::count;

pub fn baseline(args: &BaselineArgs, reference: PackageReference) -> Result<Exit, CliError> {
    let scenarios = check::scenarios(&args.suite.scenarios)?;
    let selection = Selection::new(&args.suite.only, &args.suite.skip, &scenarios)?;
    Selection::new(&args.accept, &[], &scenarios)?;
    let stage = Stage::set(&args.target, reference, true)?;
    let target = stage.only_target()?;
    let unsaveable =
        || CliError::Usage(format!("{} has no folder to keep a baseline in; name a file with --config", target.name));
    let path = target.settings_path.as_ref().ok_or_else(unsaveable)?;
    let options = Options { selection, keep: args.suite.keep, ..stage.options() };
    let mut run = check::run(&stage, target, &scenarios, &args.suite.scenarios, &options)?;

    let failure = |finding: &Finding| KnownFailure {
        host: Some(run.host.to_owned()),
        rule: finding.rule,
        scenario: finding.scenario.clone(),
        reason: None,
    };
    let edit = BaselineEdit {
        remove: run.stale.iter().map(|entry| entry.index).collect(),
        add: run.results.iter().filter(|finding| finding.is_broken()).map(failure).collect(),
        accept: args
            .accept
            .iter()
            .map(|name| accepted(&run, name, args.reason.clone().unwrap_or_default()))
            .collect::<Result<_, _>>()?,
    };
    let mut file = target.settings_file.clone();
    file.text = match edit.apply(&file.text).map_err(|cause| CliError::Usage(cause.to_string()))? {
        Edited::Text(text) => text,
        Edited::InlineLists => {
            return Err(CliError::Usage(format!(
                "{} has the baseline as an inline list; write it as `[[baseline]]` tables",
                file.name
            )));
        }
    };
    let settings = crate::plugin::Settings::parse(&file)?;
    if file.text != target.settings_file.text {
        replace(path, &file.text).map_err(|cause| CliError::Write { path: path.clone(), cause })?;
    }

    run.stale.clear();
    run.apply_baseline(&settings, &file, &options.selection);
    let changes = format!(
        "{} added, {} removed, {} accepted as undetermined",
        count(edit.add.len(), "failure"),
        edit.remove.len(),
        edit.accept.len()
    );
    output::print(&format!(
        "{}\n{}: {changes}\n",
        Format::Text.render(std::slice::from_ref(&run)),
        crate::text::inert(&file.name)
    ))?;
    Ok(if run.conclusion == Conclusion::NoVerdict { Exit::NoVerdict } else { Exit::Success })
}

fn accepted(run: &Run, name: &str, reason: String) -> Result<Accepted, CliError> {
    let rule = Rule::by_id(name);
    let entry =
        Accepted { host: Some(run.host.to_owned()), rule, scenario: rule.is_none().then(|| name.to_owned()), reason };
    let needed = run.results.iter().any(|finding| {
        finding.verdict == Verdict::Undetermined && entry.covers(run.host, finding.rule, &finding.scenario)
    });
    if needed {
        Ok(entry)
    } else {
        Err(CliError::Usage(format!(
            "`{name}` is not the id of a rule or scenario that is undetermined in this run, so nothing was written"
        )))
    }
}

/// The old file stays whole until the new one is.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let Ok(real) = path.canonicalize() else { return crate::sandbox::write_file(path, text) };
    let mut file = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(real.metadata()?.permissions())?;
    file.persist(real).map(drop).map_err(|failure| failure.error)
}
