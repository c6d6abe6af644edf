//! `verify-host`: holds the emulation against the real host, prints each difference, and can record the real host.

use std::fmt::Write;
use std::path::Path;

use indicatif::ProgressBar;
use serde_json::Value;

use super::args::VerifyArgs;
use super::error::{CliError, Exit};
use super::output;
use super::target::catch_interrupts;
use crate::run::{Errand, RealHost, RealHostError, RunError, Task, Workplace};
use crate::sandbox::write_file;
use crate::text::{clip, count, inert};
use crate::verify::{self, Agreement, Case, Emulated, Sighting, Trial};

pub fn verify_host(args: &VerifyArgs) -> Result<Exit, CliError> {
    let (host, facts, interrupted) = (args.host, args.host.facts(), catch_interrupts()?);
    let workplace = Workplace::create()?;
    let real = RealHost::find(host, args.host_program.as_deref(), &workplace)?;
    let all = host.live().map(verify::cases).unwrap_or_default();
    let mut cases = all.clone();
    cases.retain(|case| args.only.is_empty() || args.only.iter().any(|start| case.name.starts_with(start)));
    if cases.is_empty() {
        return Err(CliError::Usage("no case's name starts so; try `table/`, `process/` or `loading/`".to_owned()));
    }
    let folder = args.record.as_ref().map(|folder| folder.join(facts.id));
    let earlier = folder.as_deref().filter(|_| cases.len() < all.len()).map(lines_in).transpose()?.unwrap_or_default();
    let (bar, mut trials) = (ProgressBar::new(cases.len() as u64), Vec::<Trial>::new());
    for batch in cases.chunk_by(|a, b| a.plugin.is_none() && b.plugin.is_none()) {
        let task = Task::Verify(batch.iter().map(|case| case.name.clone()).collect());
        let answer = Errand::send::<Vec<Trial>>(task, host, &real.program, &workplace, &interrupted);
        trials.extend(answer.map_err(RealHostError::Broken)?.ok_or(RunError::Interrupted)?);
        bar.inc(batch.len() as u64);
    }
    bar.finish_and_clear();

    let lines: Vec<Value> = cases.iter().zip(&trials).map(|(case, trial)| verify::line_of(case, &trial.real)).collect();
    let (recorded, mut page) = (verify::embedded(facts.id), String::new());
    cases.iter().zip(&trials).for_each(|(case, trial)| describe(&mut page, case, trial));
    let having = |wanted: fn(Agreement) -> bool| trials.iter().filter(|trial| wanted(trial.agreement())).count();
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

fn describe(page: &mut String, case: &Case, trial: &Trial) {
    // Payloads are long, and those that agree would push the difference out of sight.
    let show = |turns: &[Sighting], others: &[Sighting]| {
        let none = Sighting::default();
        let own = turns.iter().enumerate().map(|(index, turn)| turn.beyond(others.get(index).unwrap_or(&none)));
        inert(&clip(&serde_json::json!(own.collect::<Vec<_>>()).to_string(), 2000))
    };
    match trial.agreement() {
        Agreement::Agrees => {}
        Agreement::Settles(reading) => {
            let doubts: Vec<_> = trial.emulated.iter().take(1).flat_map(|harsh| &harsh.doubts).cloned().collect();
            let reading = format!("{reading:?}").to_lowercase();
            let _ = writeln!(page, "in doubt {}: the {reading} answer is right on {}", case.name, doubts.join("; "));
        }
        Agreement::Differs => {
            let _ = writeln!(page, "differs  {}", case.name);
            for Emulated { turns, .. } in &trial.emulated {
                let _ = writeln!(
                    page,
                    "  real      {}\n  emulated  {}",
                    show(&trial.real, turns),
                    show(turns, &trial.real)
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
