//! `verify-host --explore`: compares the emulation with the real host on generated cases.

use std::path::Path;

use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::json;

use super::args::VerifyArgs;
use super::error::{CliError, Exit};
use super::output;
use super::verify_host::describe;
use crate::host::Host;
use crate::os::map_in_threads;
use crate::play::real::ProbeLayout;
use crate::run::{RealHostError, RunEnv, RunError, run_host_task};
use crate::text::inert;
use crate::verify::explore::{self, Compared, Figures, Finding, Recipe, SavedCase};
use crate::verify::{Agreement, Comparison, Request};
use crate::worker::Task;

const DEFAULT_CASES: u32 = 100;
/// How many real hosts run at the same time. A host spends about half of its time waiting.
const HOSTS_AT_ONCE: usize = 2;

/// A real host, and what is needed to compare it with its emulation.
pub(super) struct Explorer<'a> {
    pub host: &'static dyn Host,
    pub layout: ProbeLayout,
    pub program: &'a Path,
    pub run_env: &'a RunEnv,
}

impl Explorer<'_> {
    /// Runs the search, and prints each finding and the figures. `title` names the host and its version.
    pub fn explore(&self, args: &VerifyArgs, title: &str) -> Result<Exit, CliError> {
        let (seed, number) = seed_and_number(args);
        let recipes = explore::generate(&explore::recipes(&self.layout), seed, number);
        let bar = ProgressBar::new(number as u64);
        let report = |finding| {
            bar.inc(1);
            bar.suspend(|| self.report(finding, args))
        };
        let figures = explore::search(&recipes, |recipes| self.compare(recipes), report)?;
        bar.finish_and_clear();
        conclude(title, seed, &figures)
    }

    fn compare(&self, recipes: &[Recipe]) -> Result<Vec<Compared<Comparison>>, CliError> {
        let batches = explore::batches(recipes);
        let compared = map_in_threads(&batches, HOSTS_AT_ONCE, |batch| {
            self.compare_batch(&Vec::from_iter(batch.iter().map(|index| &recipes[*index])))
        });
        let mut results = Vec::new();
        for (batch, compared) in batches.into_iter().zip(compared) {
            results.extend(batch.into_iter().zip(compared.ok_or(RunError::Interrupted)?));
        }
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, compared)| compared).collect())
    }

    /// Compares cases that share a process of the real host. Returns `None` if the run was interrupted.
    fn compare_batch(&self, recipes: &[&Recipe]) -> Option<Vec<Compared<Comparison>>> {
        let inputs = recipes.iter().map(|recipe| recipe.input(&self.layout)).collect();
        let task = Task::Verify(json!(Request::Generated(inputs)));
        match run_host_task::<Vec<Comparison>>(task, self.host, self.program, self.run_env, &self.run_env.interrupted) {
            Ok(comparisons) => Some(comparisons?.into_iter().map(|one| Ok((one.agreement(), one))).collect()),
            Err(why) if recipes.len() == 1 => Some(vec![Err(why)]),
            // One case that ends the host must not hide the others.
            Err(_) => {
                let (first, second) = recipes.split_at(recipes.len() / 2);
                Some(self.compare_batch(first)?.into_iter().chain(self.compare_batch(second)?).collect())
            }
        }
    }

    /// Prints a case unless it agrees, and records it if the user asked for that.
    fn report(&self, finding: Finding<Recipe, Comparison>, args: &VerifyArgs) -> Result<(), CliError> {
        let oddities = json!(finding.case);
        let (agreement, comparison) = match finding.compared {
            Ok(compared) => compared,
            Err(why) => return output::print(&format!("not compared {oddities}: {}\n", inert(&why))),
        };
        let mut page = String::new();
        describe(&mut page, &oddities.to_string(), &comparison);
        output::print(&page)?;
        let input = finding.case.input(&self.layout);
        record(args, agreement, &SavedCase { oddities, input, real: comparison.real })
    }
}

/// Returns the seed of the search, and how many cases it generates.
pub(super) fn seed_and_number(args: &VerifyArgs) -> (u64, usize) {
    (args.seed.unwrap_or_else(|| fastrand::u32(..).into()), args.cases.unwrap_or(DEFAULT_CASES) as usize)
}

/// Saves a case, if the user asked to record cases with this result.
pub(super) fn record(
    args: &VerifyArgs,
    agreement: Agreement,
    saved: &SavedCase<impl Serialize, impl Serialize>,
) -> Result<(), CliError> {
    if let Some(folder) = &args.record
        && (agreement != Agreement::Agrees || args.record_all)
    {
        let folder = folder.join(args.host.info().id);
        explore::add_saved(&folder, saved)
            .map_err(|cause| CliError::Usage(format!("cannot record in {}: {cause}", folder.display())))?;
    }
    Ok(())
}

/// Prints the figures of the search, and returns its exit code.
pub(super) fn conclude(title: &str, seed: u64, figures: &Figures) -> Result<Exit, CliError> {
    output::print(&format!("{title}, seed {seed}: {figures}\n"))?;
    if figures.contradictions > 0 {
        return Ok(Exit::NotConformant);
    }
    if figures.not_compared > 0 {
        return Err(RealHostError::Broken("some cases could not be compared".to_owned()).into());
    }
    Ok(Exit::Success)
}
