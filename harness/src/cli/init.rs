//! `init`: runs a plugin once, and writes its first `respire-conform.toml`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::args::{InitArgs, TargetArgs};
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::named_plugin::NamedPlugin;
use super::{PackageReference, check, output};
use crate::model::{Overrides, Verdict, verdicts_by_rule};
use crate::os::create_parent;
use crate::report::Page;
use crate::run::{Options, Trial};
use crate::text::{counted, shell_line};
use crate::tr;

const WORKFLOW_FILE: &str = ".github/workflows/respire-conform.yml";
const COMMENT_WIDTH: usize = 100;

pub fn init(args: &InitArgs, reference: PackageReference) -> Result<Exit, CliError> {
    let mut invocation = Invocation::prepare(&args.target, reference, true)?;
    let target = invocation.only_target()?;
    let no_folder =
        || CliError::Usage(format!("{} has no folder to keep a config in; name a file with --config", target.name));
    let config = target.settings_path.clone().ok_or_else(no_folder)?;
    let mut workflow = None;
    if args.workflow {
        let repository = repository_of(&config);
        check_host_is_in(&repository, &args.target)?;
        workflow = Some(repository.join(WORKFLOW_FILE));
    }
    // A plugin that has its config can still get its workflow.
    let writes_config = workflow.is_none() || !config.exists();
    for path in workflow.iter().chain(writes_config.then_some(&config)) {
        if path.symlink_metadata().is_ok() {
            return Err(CliError::Usage(format!("{} already exists, and `init` overwrites nothing", path.display())));
        }
        output::check_writable(path)?;
    }

    let mut page = Page::default();
    if writes_config {
        write_config(&mut invocation, &config, &mut page)?;
    }
    let target = invocation.only_target()?;
    if let Some(path) = &workflow {
        create(path, &workflow_text(target, &config, &args.target))?;
        page.paragraph(
            "",
            &tr!(
                "Wrote {path}. In it, replace OWNER with the account that has respire-conform.",
                path = path.display()
            ),
        );
    }
    add_next_steps(&mut page, target, args);
    output::print(&page.0).map(|()| Exit::Success)
}

fn write_config(invocation: &mut Invocation, path: &Path, page: &mut Page) -> Result<(), CliError> {
    let defaults = invocation.targets[0].under_test.promises.clone();
    invocation.targets[0].under_test.promise_more();
    invocation.find_config_places()?;
    let target = invocation.only_target()?;
    let scenarios = check::scenarios(&[])?;
    // Most plugins fail some of the added promises by being too slow, and confirming that would take long.
    let options = Options { confirms: false, ..invocation.options() };
    let results = check::run(invocation, target, &scenarios, &[], &options)?;
    let trial = Trial {
        under_test: &target.under_test,
        defaults: &defaults,
        scenarios: &scenarios,
        findings: &results.findings,
    };
    let kept = trial.kept();
    let host = target.under_test.host.info().id;
    create(path, &config_text(host, &kept))?;

    let verdicts = verdicts_by_rule(&trial.remaining_findings().into_iter().cloned().collect::<Vec<_>>());
    let rules_with = |verdict| verdicts.values().filter(|found| **found == verdict).count();
    page.paragraph(
        "",
        &tr!(
            "Wrote {path} for the host {host}, with {promises}.",
            path = path.display(),
            host = host,
            promises = counted(kept.len(), "promise")
        ),
    );
    let (failed, warned) = (counted(rules_with(Verdict::Fail), "rule"), rules_with(Verdict::Warn));
    page.paragraph(
        "",
        &tr!("In this run, {failed} failed and {warned} gave a warning.", failed = failed, warned = warned),
    );
    Ok(())
}

fn config_text(host: &str, kept: &[(&str, Value)]) -> String {
    let mut text = format!(
        "# How respire-conform judges this plugin. `respire-conform schema config` lists every key.\n\n\
         # The host to judge it for. A list of hosts is allowed too.\nhost = {}\n\n\
         # The plugin was seen to keep these promises. If it loses one, that shows in the next run.\n\
         # The host's other default promises hold too, even those that the plugin does not keep today.\n[promises]\n",
        json!(host)
    );
    let schema = json!(schemars::schema_for!(Overrides));
    for (key, value) in kept {
        let meaning = schema["properties"][key]["description"].as_str().unwrap_or_default().replace('\n', " ");
        let comment = textwrap::indent(&textwrap::fill(&meaning, COMMENT_WIDTH), "# ");
        // These JSON values are also valid TOML.
        text.push_str(&format!("\n{comment}\n{key} = {}\n", value.to_string().replace("\",\"", "\", \"")));
    }
    text
}

/// Returns the top of the Git repository that holds `config`, or else the folder that it is in.
fn repository_of(config: &Path) -> PathBuf {
    let folder = output::folder_of(config);
    let folder = folder.canonicalize().unwrap_or(folder);
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(&folder).to_owned()
}

/// Refuses a host's folder that a workflow would not find, because a checkout of `repository` does not have it.
fn check_host_is_in(repository: &Path, args: &TargetArgs) -> Result<(), CliError> {
    if let Some(folder) = args.host_folder()
        && !folder.canonicalize().is_ok_and(|real| real.starts_with(repository))
    {
        return Err(CliError::Usage(format!(
            "a workflow would not find {}, which is outside {}; keep the host's folder in the plugin's Git repository",
            folder.display(),
            repository.display()
        )));
    }
    Ok(())
}

fn workflow_text(target: &NamedPlugin, config: &Path, args: &TargetArgs) -> String {
    let repository = repository_of(config);
    let input = |name: &str, path: &Path| {
        let real = path.canonicalize().unwrap_or(path.to_owned());
        let relative = real.strip_prefix(&repository).unwrap_or(&real).display().to_string();
        // GitHub would evaluate an expression even inside quotes.
        let value = if relative.is_empty() { ".".to_owned() } else { relative.replace("${{", "${{ '${{' }}") };
        format!("          {name}: {}\n", json!(value))
    };
    let config = if args.config.is_some() { input("config", config) } else { String::new() };
    let host = args.host_folder().map(|folder| input("host", folder)).unwrap_or_default();
    format!("{}{}{host}{config}", include_str!("../../templates/workflow.yml"), input("plugin", target.name.as_ref()))
}

fn add_next_steps(page: &mut Page, target: &NamedPlugin, args: &InitArgs) {
    let config = args.target.config.iter().flat_map(|file| ["--config".to_owned(), file.display().to_string()]);
    let host = args.target.host_folder();
    let host = host.into_iter().flat_map(|folder| ["--host".to_owned(), folder.display().to_string()]);
    let plugin = shell_line([target.name.clone()].into_iter().chain(host).chain(config));
    page.blank();
    page.heading(&tr!("Next steps"));
    let mut steps = vec![
        (tr!("See the failures, and fix them:"), format!("respire-conform {plugin}")),
        (tr!("Accept those that you will not fix today:"), format!("respire-conform baseline {plugin}")),
        (tr!("Review what the model is told, and approve it:"), format!("respire-conform messages {plugin} --approve")),
    ];
    if !args.workflow {
        steps.push((tr!("Add a GitHub workflow:"), format!("respire-conform init {plugin} --workflow")));
    }
    for (number, (what, command)) in (1..).zip(steps) {
        page.paragraph("", &format!("{number}. {what}"));
        page.heading(&format!("     {command}"));
    }
}

/// Writes a new file. It fails if the file has appeared in the meantime.
fn create(path: &Path, text: &str) -> Result<(), CliError> {
    let write = || -> io::Result<()> {
        create_parent(path)?;
        File::create_new(path)?.write_all(text.as_bytes())
    };
    write().map_err(|cause| CliError::Write { path: path.to_owned(), cause })
}
