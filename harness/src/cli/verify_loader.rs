//! `verify-host --explore` for a host of which only the loader can be run.

use serde_json::json;

use super::args::VerifyArgs;
use super::error::{CliError, Exit};
use super::output;
use super::verify_explore::{conclude, record, seed_and_number};
use crate::os::map_in_threads;
use crate::play::real::RealLoader;
use crate::run::{RunEnv, RunError, find_program, run_host_task};
use crate::text::inert;
use crate::verify::explore::{self, Compared, Finding, Oddity, SavedCase, plugin_files};
use crate::verify::{Agreement, LoaderComparison, Request};
use crate::worker::Task;

/// How many loaders run at the same time. A loader spends most of its time waiting.
const LOADERS_AT_ONCE: usize = 5;

pub fn explore_loader(loader: &dyn RealLoader, args: &VerifyArgs, run_env: &RunEnv) -> Result<Exit, CliError> {
    let info = args.host.info();
    if !args.explore {
        return Err(CliError::Usage(format!("only the loader of {} can be run; give --explore", info.name)));
    }
    let real = find_program(args.host, loader.program(), args.host_program.as_deref(), run_env)?;
    let layout = loader.probe_layout();
    let compare_one = |oddities: &[Oddity]| -> Option<Compared<LoaderComparison>> {
        let task = Task::Verify(json!(Request::Loader(plugin_files(&layout, oddities))));
        let answer = run_host_task::<LoaderComparison>(task, args.host, &real.program, run_env, &run_env.interrupted);
        Some(answer.transpose()?.map(|comparison| (comparison.agreement(), comparison)))
    };
    let compare = |cases: &[Vec<Oddity>]| {
        let results = map_in_threads(cases, LOADERS_AT_ONCE, |case| compare_one(case));
        results.into_iter().collect::<Option<Vec<_>>>().ok_or(CliError::from(RunError::Interrupted))
    };
    let report = |finding: Finding<Vec<Oddity>, LoaderComparison>| {
        let oddities = json!(finding.case);
        let (agreement, comparison) = match finding.compared {
            Ok(compared) => compared,
            Err(why) => return output::print(&format!("not compared {oddities}: {}\n", inert(&why))),
        };
        if agreement != Agreement::Agrees {
            let label = if agreement == Agreement::Differs { "differs " } else { "in doubt" };
            let real = comparison.real.as_ref().map_or("refused".to_owned(), |hooks| format!("{} hooks", hooks.len()));
            output::print(&format!(
                "{label} {oddities}\n  real      {real}\n  emulated  {}\n",
                inert(&comparison.emulated)
            ))?;
        }
        record(
            args,
            agreement,
            &SavedCase { oddities, input: plugin_files(&layout, &finding.case), real: comparison.real },
        )
    };
    let (seed, number) = seed_and_number(args);
    let figures = explore::search(&explore::generate(&explore::plugins(&layout), seed, number), compare, report)?;
    conclude(&format!("the loader of {}, {}", info.name, real.describe(info.version)), seed, &figures)
}
