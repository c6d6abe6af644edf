//! `verify-host`: compares the emulation with the real host, prints each difference, and can record the real host.

use std::fmt::Write;
use std::path::Path;

use indicatif::ProgressBar;
use serde_json::Value;

use super::args::VerifyArgs;
use super::error::{CliError, Exit};
use super::invocation::catch_interrupts;
use super::output;
use super::verify_explore::Explorer;
use super::verify_loader::explore_loader;
use crate::play::real::{live_host, real_loader};
use crate::run::{RealHostError, RunEnv, RunError, find_real_host, run_host_task};
use crate::text::{clip, count, inert};
use crate::verify::{self, Agreement, Comparison, Emulated, Request, TurnResult};
use crate::worker::Task;

pub fn verify_host(args: &VerifyArgs) -> Result<Exit, CliError> {
    let info = args.host.info();
    let run_env = RunEnv::create(&[], catch_interrupts()?)?;
    if let Some(loader) = real_loader(args.host) {
        return explore_loader(loader, args, &run_env);
    }
    let real = find_real_host(args.host, args.host_program.as_deref(), &run_env)?;
    let title = format!("{}, {}", info.name, real.describe(info.version));
    if args.explore {
        let no_turns = || CliError::Usage(format!("{} has no emulation to compare", info.name));
        let layout = live_host(args.host).ok_or_else(no_turns)?.probe_layout();
        let explorer = Explorer { host: args.host, layout, program: &real.program, run_env: &run_env };
        return explorer.explore(args, &title);
    }
    let all_cases = live_host(args.host).map(verify::cases).unwrap_or_default();
    let mut cases = all_cases.clone();
    cases.retain(|case| args.only.is_empty() || args.only.iter().any(|start| case.name.starts_with(start)));
    if cases.is_empty() {
        return Err(CliError::Usage("no case's name starts so; try `table/`, `process/` or `loading/`".to_owned()));
    }
    let record_folder = args.record.as_ref().map(|folder| folder.join(info.id));
    let mut kept_lines = Vec::new();
    if let Some(folder) = &record_folder
        && cases.len() < all_cases.len()
    {
        kept_lines = lines_in(folder)?;
    }

    let bar = ProgressBar::new(cases.len() as u64);
    let mut comparisons = Vec::new();
    // The cases that bring no plugin of their own share the probe plugin, and so one worker.
    for batch in cases.chunk_by(|a, b| a.plugin.is_none() && b.plugin.is_none()) {
        let names = batch.iter().map(|case| case.name.clone()).collect();
        let task = Task::Verify(serde_json::json!(Request::Named(names)));
        let answer = run_host_task::<Vec<Comparison>>(task, args.host, &real.program, &run_env, &run_env.interrupted);
        comparisons.extend(answer.map_err(RealHostError::Broken)?.ok_or(RunError::Interrupted)?);
        bar.inc(batch.len() as u64);
    }
    bar.finish_and_clear();

    let mut page = String::new();
    let mut lines = Vec::new();
    let mut different = 0;
    let mut in_doubt = 0;
    for (case, comparison) in cases.iter().zip(&comparisons) {
        describe(&mut page, &case.name, comparison);
        lines.push(verify::line_of(case, &comparison.real));
        match comparison.agreement() {
            Agreement::Agrees => {}
            Agreement::Settles(_) => in_doubt += 1,
            Agreement::Differs => different += 1,
        }
    }
    let recorded = verify::embedded(info.id);
    let not_as_recorded = lines.iter().filter(|line| !recorded.contains(line)).count();
    output::print(&format!(
        "{page}{title}: {}, {different} different, {in_doubt} in doubt, {not_as_recorded} not as recorded\n",
        count(cases.len(), "case"),
    ))?;
    if let Some(folder) = &record_folder {
        record(folder, &verify::updated(&all_cases, &kept_lines, &lines))?;
    }
    Ok(if different == 0 { Exit::Success } else { Exit::NotConformant })
}

/// Adds a case to the page if the emulation differs from the real host, or is right in only one of its two cases.
pub(super) fn describe(page: &mut String, name: &str, comparison: &Comparison) {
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
                comparison.emulated.iter().take(1).flat_map(|worst_case| &worst_case.unknowns).cloned().collect();
            let assumption = format!("{assumption:?}").to_lowercase();
            let _ = writeln!(page, "in doubt {name}: the {assumption} case is right on {}", unknowns.join("; "));
        }
        Agreement::Differs => {
            let _ = writeln!(page, "differs  {name}");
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

/// Returns what is already recorded in `folder`. A run of only some cases must keep that.
fn lines_in(folder: &Path) -> Result<Vec<Value>, CliError> {
    let mut lines = Vec::new();
    for path in verify::FILES.map(|file| folder.join(file)).iter().filter(|path| path.exists()) {
        let read = std::fs::read_to_string(path).and_then(|text| Ok(verify::parse(&text)?));
        lines.extend(read.map_err(|cause| CliError::Usage(format!("cannot add to {}: {cause}", path.display())))?);
    }
    Ok(lines)
}

fn record(folder: &Path, lines: &[Value]) -> Result<(), CliError> {
    for (file, content) in verify::FILES.into_iter().zip(verify::render(lines)) {
        output::write(&folder.join(file), &content)?;
    }
    Ok(())
}
