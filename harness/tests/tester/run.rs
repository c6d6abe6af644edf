//! Runs `respire-conform` on a package and reads its JSON report.

use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use respire_conform::model::Rule;
use serde::Deserialize;

use crate::sound::{Package, hosts};

/// The hosts whose whole suites fit into a plain `cargo test`. `.ci/run` plays the others.
pub const QUICK_HOSTS: [&str; 2] = ["kimi", "general"];

pub fn other_hosts() -> Vec<String> {
    hosts().into_iter().filter(|host| !QUICK_HOSTS.contains(&host.as_str())).collect()
}

/// Every run links all programs on PATH and asks a version manager for Python, so a short PATH saves much time.
static PATH: LazyLock<String> = LazyLock::new(|| {
    let question = "import os, sys; print(os.path.dirname(sys.executable))";
    let answer = Command::new("python3").args(["-Sc", question]).output().expect("these tests need python3");
    let node =
        Command::new("node").args(["-p", "path.dirname(process.execPath)"]).output().expect("these tests need node");
    let [python, node] = [answer, node].map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    // Either folder may be `/usr/bin`, which has an older copy of the other program.
    let [first, second] = if python == "/usr/bin" { [node, python] } else { [python, node] };
    format!("{first}:{second}:/usr/bin:/bin")
});

#[derive(Deserialize)]
pub struct Report {
    pub conclusion: String,
    pub results: Vec<Finding>,
}

#[derive(Debug, Deserialize)]
pub struct Finding {
    pub scenario: String,
    pub rule: Rule,
    pub verdict: String,
    pub message: String,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} in {}: {}", self.verdict, self.rule, self.scenario, self.message)
    }
}

pub fn conform(package: &Package, host: &str, options: &[&str]) -> Result<Report, String> {
    conform_in(package, host, options, false)
}

/// Whether Bun is to be had is the test's choice, not the machine's.
pub fn conform_in(package: &Package, host: &str, options: &[&str], bun: bool) -> Result<Report, String> {
    let front = tempfile::tempdir().unwrap();
    let program = which::which(if bun { "bun" } else { "false" }).expect("this test needs `bun` on PATH");
    std::os::unix::fs::symlink(program, front.path().join("bun")).unwrap();
    let real_pi = which::which("pi").ok().filter(|_| host == "pi");
    let output = Command::new(env!("CARGO_BIN_EXE_respire-conform"))
        .arg(package.path())
        .args(["--host", host, "--seed", "1", "--format", "json"])
        .args(options)
        .args(real_pi.iter().flat_map(|program| ["--host-program".as_ref(), program.as_os_str()]))
        .env("PATH", format!("{}:{}", front.path().display(), *PATH))
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// Checks the cases on a few threads, since each spends part of its time waiting, and reports every complaint.
pub fn check_all<T: Sync>(cases: &[T], threads: usize, check: impl Fn(&T) -> Result<(), String> + Sync) {
    // Plugins have real deadlines, so the tests take turns at the cores.
    static CORES: Mutex<()> = Mutex::new(());
    let _turn = CORES.lock().unwrap_or_else(PoisonError::into_inner);
    let queue = Mutex::new(cases.iter());
    let next = || queue.lock().unwrap().next();
    let work = || std::iter::from_fn(next).filter_map(|case| check(case).err()).collect::<Vec<_>>();
    let complaints: Vec<String> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(complaints.is_empty(), "{} of {} cases:\n{}", complaints.len(), cases.len(), complaints.join("\n"));
}

/// Fails with the list of `findings`, if there are any.
pub fn forbid<'a>(host: &str, findings: impl Iterator<Item = &'a Finding>) -> Result<(), String> {
    let lines: Vec<String> = findings.map(|finding| format!("{host}: {finding}")).collect();
    if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
}
