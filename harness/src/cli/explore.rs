//! `explore`: search for a failing conversation, save it as a scenario, and report as a normal run does.

use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;

use super::args::ExploreArgs;
use super::error::{CliError, Exit};
use super::target::Stage;
use super::{PackageReference, output};
use crate::explore::{self, Exploration, Search};
use crate::report::Format;
use crate::run::{Options, Selection};
use crate::text::{count, inert};

pub fn explore(args: &ExploreArgs, reference: PackageReference) -> Result<Exit, CliError> {
    let selection = Selection::new(&args.only, &args.skip, &[])?;
    output::check_destinations(&args.output)?;
    output::check_writable(&args.out.join("found.toml"))?;
    let mut stage = Stage::set(&args.target, reference, false)?;
    stage.find_config_places()?;
    let target = stage.only_target()?;
    let baseline = target.settings.baseline.iter().map(|entry| entry.get_ref());
    let conversations = args.output.formats().any(|format| format == Format::Html);
    let bar = ProgressBar::new_spinner();
    bar.enable_steady_tick(Duration::from_millis(250));
    let show = |stage| {
        let doing = match stage {
            explore::Stage::Searching { conversations } => format!("{} played", count(conversations, "conversation")),
            explore::Stage::Shrinking { rule, steps } => {
                format!("shrinking a breach of {rule}: {}", count(steps, "step"))
            }
        };
        bar.set_message(format!("{} of {} s, {doing}", bar.elapsed().as_secs(), args.budget));
    };
    let search = Search {
        subject: &target.subject,
        workplace: &stage.workplace,
        options: Options { selection, conversations, strict: args.output.strict, ..stage.options() },
        budget: Duration::from_secs(args.budget),
        conversations: args.conversations.map_or(usize::MAX, usize::from),
        hangs: args.hangs,
        known: baseline.filter(|entry| entry.is_for(target.subject.host.facts().id)).map(|entry| entry.rule).collect(),
        folder: &args.out,
        progress: &show,
    };
    let exploration = search.run();
    bar.finish_and_clear();
    let Exploration { mut run, conversations, finds } = exploration?;

    run.plugin.clone_from(&target.name);
    run.explored = Some(conversations);
    run.accept_undetermined(&target.settings);
    run.conclude();
    for find in &finds {
        output::write(Path::new(&find.file.source.name), &find.file.source.text)?;
        let again = [
            "--scenarios".to_owned(),
            args.out.display().to_string(),
            "--only".to_owned(),
            find.file.id.clone(),
            "--seed".to_owned(),
            run.seed.to_string(),
        ];
        run.results
            .iter_mut()
            .filter(|finding| finding.scenario == find.file.id)
            .for_each(|finding| finding.rerun = Some(target.command(&again)));
    }
    let written: String = finds.iter().map(|find| format!("; wrote {}", find.file.source.name)).collect();
    let exit = output::report(&[run], &args.output);
    eprintln!("{} played{}", count(conversations, "conversation"), inert(&written));
    exit
}
