//! `explore`: search for a failing conversation, save it as a scenario, and report as a normal run does.

use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;

use super::args::ExploreArgs;
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::{PackageReference, output};
use crate::explore::{self, Exploration, Search};
use crate::report::Format;
use crate::run::{Options, Selection};
use crate::text::{count, inert};

pub fn explore(args: &ExploreArgs, reference: PackageReference) -> Result<Exit, CliError> {
    let selection = Selection::new(&args.only, &args.skip, &[])?;
    output::check_destinations(&args.output)?;
    output::check_writable(&args.out.join("found.toml"))?;
    let mut invocation = Invocation::prepare(&args.target, reference, false)?;
    invocation.find_config_places()?;
    let target = invocation.only_target()?;
    let conversations = args.output.formats().any(|format| format == Format::Html);
    let bar = ProgressBar::new_spinner();
    bar.enable_steady_tick(Duration::from_millis(250));
    let show = |progress| {
        let doing = match progress {
            explore::SearchProgress::Searching { conversations } => {
                format!("{} played", count(conversations, "conversation"))
            }
            explore::SearchProgress::Shrinking { rule, steps } => {
                format!("shrinking a failure of {rule}: {}", count(steps, "step"))
            }
        };
        bar.set_message(format!("{} of {} s, {doing}", bar.elapsed().as_secs(), args.budget));
    };
    let search = Search {
        under_test: &target.under_test,
        run_env: &invocation.run_env,
        options: Options { selection, conversations, strict: args.output.strict, ..invocation.options() },
        budget: Duration::from_secs(args.budget),
        conversations: args.conversations.map_or(usize::MAX, usize::from),
        hangs: args.hangs,
        known: target.known_failures().into_iter().map(|(rule, _)| rule).collect(),
        folder: &args.out,
        progress: &show,
    };
    let exploration = search.run();
    bar.finish_and_clear();
    let Exploration { mut results, finds } = exploration?;
    let conversations = results.explored.unwrap_or_default();

    target.baseline(&search.options.selection).accept_undetermined(&mut results.findings);
    for find in &finds {
        output::write(Path::new(&find.file.source.name), &find.file.source.text)?;
        let command = target.rerun_command(std::slice::from_ref(&args.out), &find.file.id, search.options.seed, false);
        for finding in results.findings.iter_mut().filter(|finding| finding.scenario == find.file.id) {
            finding.rerun = Some(command.clone());
        }
    }
    let written: String = finds.iter().map(|find| format!("; wrote {}", find.file.source.name)).collect();
    let run = results.into_run(&target.name, &target.under_test, &invocation.run_env, &search.options);
    let exit = output::report(&[run], &args.output);
    eprintln!("{} played{}", count(conversations, "conversation"), inert(&written));
    exit
}
