//! `verify-host`: holds the emulation against the real host, prints each difference, and can record the real host.

use std::fmt::Write;
use std::path::Path;

use indicatif::ProgressBar;
use serde_json::Value;

use super::args::VerifyArgs;
use super::error::{CliError, Exit};
use super::invocation::catch_interrupts;
use super::output;
use crate::os::write_file;
use crate::play::real::live_host;
use crate::run::{RealHostError, RunEnv, RunError};
use crate::run::{find_real_host, run_host_task};
use crate::text::{clip, count, inert};
use crate::verify::{self, Agreement, Case, Comparison, Emulated, TurnResult};
use crate::worker::Task;

pub fn verify_host(args: &VerifyArgs) -> Result<Exit, CliError> {
    let (host, facts, interrupted) = (args.host, args.host.info(), catch_interrupts()?);
    let run_env = RunEnv::create()?;
    let real = find_real_host(host, args.host_program.as_deref(), &run_env)?;
    let all = live_host(host).map(verify::cases).unwrap_or_default();
    let mut cases = all.clone();
    cases.retain(|case| args.only.is_empty() || args.only.iter().any(|start| case.name.starts_with(start)));
    if cases.is_empty() {
        return Err(CliError::Usage("no case's name starts so; try `table/`, `process/` or `loading/`".to_owned()));
    }
    let folder = args.record.as_ref().map(|folder| folder.join(facts.id));
    let earlier = folder.as_deref().filter(|_| cases.len() < all.len()).map(lines_in).transpose()?.unwrap_or_default();
    let (bar, mut comparisons) = (ProgressBar::new(cases.len() as u64), Vec::<Comparison>::new());
    for batch in cases.chunk_by(|a, b| a.plugin.is_none() && b.plugin.is_none()) {
        let task = Task::Verify(batch.iter().map(|case| case.name.clone()).collect());
        let answer = run_host_task::<Vec<Comparison>>(task, host, &real.program, &run_env, &interrupted);
        comparisons.extend(answer.map_err(RealHostError::Broken)?.ok_or(RunError::Interrupted)?);
        bar.inc(batch.len() as u64);
    }
    bar.finish_and_clear();

    let lines: Vec<Value> =
        cases.iter().zip(&comparisons).map(|(case, comparison)| verify::line_of(case, &comparison.real)).collect();
    let (recorded, mut page) = (verify::embedded(facts.id), String::new());
    cases.iter().zip(&comparisons).for_each(|(case, comparison)| describe(&mut page, case, comparison));
    let having =
        |wanted: fn(Agreement) -> bool| comparisons.iter().filter(|comparison| wanted(comparison.agreement())).count();
    let differing = having(|agreement| agreement == Agreement::Differs);
    let _ = writeln!(
        page,
        "{}, {}: {}, {differing} different, {} in doubt, {} not as recorded",
        facts.name,
        real.describe(facts.version),
        count(cases.len(), "case"),
        having(|agreement| matches!(agreement, Agreement::Settles(_))),
        lines.iter().filter(|line| !recorded.contains(line)).count(),
    );
    output::print(&page)?;
    folder.map_or(Ok(()), |folder| record(&folder, &verify::updated(&all, &earlier, &lines)))?;
    Ok(if differing == 0 { Exit::Success } else { Exit::NotConformant })
}

fn describe(page: &mut String, case: &Case, comparison: &Comparison) {
    // Payloads are long, and those that agree would push the difference out of sight.
    let show = |turns: &[TurnResult], others: &[TurnResult]| {
        let none = TurnResult::default();
        let own = turns.iter().enumerate().map(|(index, turn)| turn.beyond(others.get(index).unwrap_or(&none)));
        inert(&clip(&serde_json::json!(own.collect::<Vec<_>>()).to_string(), 2000))
    };
    match comparison.agreement() {
        Agreement::Agrees => {}
        Agreement::Settles(assumption) => {
            let unknowns: Vec<_> =
                comparison.emulated.iter().take(1).flat_map(|harsh| &harsh.unknowns).cloned().collect();
            let assumption = format!("{assumption:?}").to_lowercase();
            let _ = writeln!(page, "in doubt {}: the {assumption} case is right on {}", case.name, unknowns.join("; "));
        }
        Agreement::Differs => {
            let _ = writeln!(page, "differs  {}", case.name);
            for Emulated { turns, .. } in &comparison.emulated {
                let _ = writeln!(
                    page,
                    "  real      {}\n  emulated  {}",
                    show(&comparison.real, turns),
                    show(turns, &comparison.real)
                );
            }
        }
    }
}

/// What is recorded in `folder` already, which a run of only some cases must keep.
fn lines_in(folder: &Path) -> Result<Vec<Value>, CliError> {
    let mut lines = Vec::new();
    for path in verify::FILES.map(|file| folder.join(file)).iter().filter(|path| path.exists()) {
        let read = std::fs::read_to_string(path).and_then(|text| Ok(verify::parse(&text)?));
        lines.extend(read.map_err(|cause| CliError::Usage(format!("cannot add to {}: {cause}", path.display())))?);
    }
    Ok(lines)
}

fn record(folder: &Path, lines: &[Value]) -> Result<(), CliError> {
    verify::FILES.into_iter().zip(verify::render(lines)).try_for_each(|(file, content)| {
        let path = folder.join(file);
        write_file(&path, &content).map_err(|cause| CliError::Write { path, cause })
    })
}
