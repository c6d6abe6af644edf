//! Twenty runs beside four busy processes a core must give the verdicts of a quiet run.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Child, Command};

use crate::measure::{Measured, cores, note, run, verdict};

const RUNS: usize = 20;
const BUSY_A_CORE: usize = 4;

struct Busy(Child);

impl Drop for Busy {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn repeat_under_load(plugin: Option<&PathBuf>) {
    let args =
        plugin.map_or(["--host", "minimax", "--reference"].map(OsStr::new).to_vec(), |folder| vec![folder.as_os_str()]);
    let quiet = verdicts(&run(&args));
    let _load: Vec<Busy> = (0..cores() * BUSY_A_CORE)
        .map(|_| Busy(Command::new("sh").args(["-c", "while :; do :; done"]).spawn().unwrap()))
        .collect();
    let differs = |number: &usize| {
        let measured = run(&args);
        note(&format!("run {number}"), format!("{:.1} s", measured.seconds));
        verdicts(&measured).symmetric_difference(&quiet).inspect(|difference| println!("  {difference}")).count() > 0
    };
    let differing = (1..=RUNS).filter(differs).count();
    verdict(
        &format!("runs of {RUNS} that differ in any of {} verdicts", quiet.len()),
        differing.to_string(),
        "none",
        differing == 0,
    );
}

fn verdicts(measured: &Measured) -> BTreeSet<String> {
    let results = measured.report.results.iter();
    results.map(|result| format!("{} {} {:?}", result.scenario, result.rule, result.verdict)).collect()
}
