//! The times that an author waits for while editing, and the suite against an earlier build of this program.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::measure::{HARNESS, note, run, run_program, verdict};
use crate::suite::python_plugin;

const TARGET_SECONDS: f64 = 2.0;

pub fn waits() {
    println!("\nThe edit loop, on a Python plugin");
    let within_target = |what: &str, seconds: f64| {
        verdict(what, format!("{seconds:.2} s"), "at most 2 s", seconds <= TARGET_SECONDS);
    };
    let dead = python_plugin();
    dead.replace("scripts/hook.py", "import os\n", "import no_such_package\n");
    within_target("the first failure of a dead plugin", first_failure(dead.path()));
    within_target("its exit under --fail-fast", run(&[dead.path().as_os_str(), "--fail-fast".as_ref()]).seconds);

    let package = python_plugin();
    let (sound, faulty) = ("text[:QUERY_CHARACTERS]", "text[:QUERY_CHARACTERS].encode('ascii', 'ignore').decode()");
    package.replace("scripts/recall.py", sound, faulty);
    let failing = run(&[package.path().as_os_str(), "--only".as_ref(), "recall/*".as_ref()]);
    assert!(failing.report.results.iter().any(|finding| finding.is_broken()));
    package.replace("scripts/recall.py", faulty, sound);
    let fixed = run(&[package.path().as_os_str(), "--failed".as_ref()]);
    within_target(&format!("--failed after a fix, {} scenarios", fixed.report.scenarios.len()), fixed.seconds);

    let five = [
        package.path().as_os_str(),
        "--only".as_ref(),
        "recall/sentence-*".as_ref(),
        "--only".as_ref(),
        "recall/keywords".as_ref(),
    ];
    note("five scenarios", format!("{:.2} s", run(&five).seconds));
    for number in 0..30_000 {
        package.add(&format!("target/{}/{number}.o", number % 300), "");
    }
    note("the same with 30,000 files in `target/`", format!("{:.2} s", run(&five).seconds));
}

/// Returns the seconds until the first failure arrives in a pipe.
fn first_failure(plugin: &Path) -> f64 {
    let began = Instant::now();
    let mut child = Command::new(&*HARNESS).arg(plugin).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.find(|line| line.as_ref().unwrap().contains("fail")).unwrap().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
    child.wait().unwrap();
    seconds
}

/// Compares this build with the program `earlier`, on its scenarios and on the whole present suite.
pub fn against_an_earlier_build(earlier: &Path, plugins: &[PathBuf]) {
    let package = python_plugin();
    let own = [package.path().to_owned()];
    for folder in if plugins.is_empty() { &own } else { plugins } {
        println!("\n{} against {}", folder.display(), earlier.display());
        let before = run_program(earlier, &[folder.as_os_str()]);
        note(&format!("its {} scenarios", before.report.scenarios.len()), format!("{:.1} s", before.seconds));
        let mut same_scenarios = vec![folder.as_os_str()];
        for scenario in &before.report.scenarios {
            same_scenarios.extend(["--only", &scenario.id].map(OsStr::new));
        }
        for (what, now) in
            [("the same scenarios", run(&same_scenarios)), ("the whole suite", run(&[folder.as_os_str()]))]
        {
            let figure = format!("{:.1} s, {:.2}", now.seconds, now.seconds / before.seconds);
            let what = format!("{what} now, {} in all", now.report.scenarios.len());
            verdict(&what, figure, "at most 0.5 of that", now.seconds <= before.seconds / 2.0);
            let scenarios = &now.report.scenarios;
            let plugin_cpu: f64 = scenarios.iter().map(|scenario| scenario.plugin_cpu_seconds).sum();
            let longest = scenarios.iter().map(|scenario| scenario.seconds).fold(0.0, f64::max);
            note(
                "  the plugin's CPU time, and the harness's",
                format!("{plugin_cpu:.1} s, {:.1} s", now.cpu_seconds - plugin_cpu),
            );
            note(
                "  the longest scenario, and confirming",
                format!("{longest:.1} s, {:.1} s", now.report.confirming_seconds),
            );
        }
    }
}
