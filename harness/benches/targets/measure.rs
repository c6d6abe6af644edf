//! Running the harness while watching its time, CPU and memory. Memory is read from `/proc`, so it needs Linux.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use respire_conform::model::Run;
use respire_conform::os::processes::children_cpu_seconds;

/// The program that is measured, if it is not the one that was just built. The adapter must be in the same folder.
pub const PROGRAM_VARIABLE: &str = "MEASURED_PROGRAM";
pub static HARNESS: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os(PROGRAM_VARIABLE).unwrap_or(env!("CARGO_BIN_EXE_respire-conform").into()).into());

pub struct Measured {
    pub report: Run,
    pub seconds: f64,
    /// The CPU time of the harness and all that it started.
    pub cpu_seconds: f64,
    /// The peak of PSS summed over all processes that run the harness's program.
    pub peak_megabytes: f64,
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn run(args: &[&OsStr]) -> Measured {
    run_program(&HARNESS, args)
}

pub fn run_program(program: &Path, args: &[&OsStr]) -> Measured {
    let file = tempfile::NamedTempFile::new().unwrap();
    let began = Instant::now();
    let cpu_before = children_cpu_seconds();
    let mut command = Command::new(program);
    let mut child = command
        .args(args)
        .args(["--seed", "1", "--format", "json"])
        .stdout(file.reopen().unwrap())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let waiter = std::thread::spawn(move || child.wait().map(|_| began.elapsed().as_secs_f64()));
    let mut peak_megabytes = 0.0_f64;
    while !waiter.is_finished() {
        peak_megabytes = peak_megabytes.max(megabytes());
        std::thread::sleep(Duration::from_millis(500));
    }
    let seconds = waiter.join().unwrap().unwrap();
    Measured {
        report: serde_json::from_reader(file).unwrap(),
        seconds,
        cpu_seconds: children_cpu_seconds() - cpu_before,
        peak_megabytes,
    }
}

fn megabytes() -> f64 {
    let ours = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
    let ours = ours.filter(|process| fs::read_link(process.join("exe")).is_ok_and(|program| program == *HARNESS));
    let kilobytes = |rollup: String| {
        rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()?.parse::<f64>().ok())
    };
    ours.filter_map(|process| kilobytes(fs::read_to_string(process.join("smaps_rollup")).ok()?)).sum::<f64>() / 1000.0
}

pub fn verdict(what: &str, figure: String, target: &str, met: bool) {
    println!("{what:58} {figure:>12}   {} {target}", if met { "met:   " } else { "MISSED:" });
}

pub fn note(what: &str, figure: String) {
    println!("{what:58} {figure:>12}");
}
