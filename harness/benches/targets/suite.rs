//! A whole suite against its floor, and how a run grows with its scenarios.

use std::path::{Path, PathBuf};

use respire_conform::os::write_file;
use respire_conform::scenario::built_in;

use crate::good_plugin::Package;
use crate::measure::{Measured, cores, note, run, verdict};

/// The good plugin with the published plugins' timeouts and their usual imports.
pub fn python_plugin() -> Package {
    let package = Package::for_host("kimi");
    let edits = [
        ("kimi.plugin.json", "\"timeout\": 6", "\"timeout\": 20"),
        ("kimi.plugin.json", "python3 -BS", "python3 -B"),
        ("scripts/hook.py", "import os\n", "import json\nimport os\nimport subprocess\n"),
        ("scripts/greeting.py", "else 3\n", "else 10\n"),
        ("scripts/basics.py", "else 3000", "else 14000"),
        ("scripts/store.py", "else 3\n", "else 18\n"),
    ];
    for (file, find, put) in edits {
        package.replace(file, find, put);
    }
    package
}

pub fn against_its_floor(plugins: &[PathBuf]) {
    let package = python_plugin();
    for (name, folder) in [("a Python plugin with 20 s hooks".to_owned(), package.path())]
        .into_iter()
        .chain(plugins.iter().map(|folder| (folder.display().to_string(), folder.as_path())))
    {
        let measured = run(&[folder.as_os_str()]);
        let scenarios = &measured.report.scenarios;
        let seconds = measured.seconds - measured.report.confirming_seconds;
        let longest = scenarios.iter().map(|scenario| scenario.seconds).fold(0.0, f64::max);
        let plugin_cpu: f64 = scenarios.iter().map(|scenario| scenario.plugin_cpu_seconds).sum();
        let ratio = seconds / longest.max(plugin_cpu / cores() as f64);
        let own_cpu = measured.cpu_seconds - plugin_cpu;
        println!(
            "\nThe suite on {name}: {} scenarios, {}",
            measured.report.scenarios.len(),
            measured.report.conclusion_text()
        );
        note("time, without confirming", format!("{seconds:.1} s"));
        note("the longest scenario", format!("{longest:.1} s"));
        note("the plugin's CPU time, with its engine calls", format!("{plugin_cpu:.1} s"));
        verdict("time over its floor", format!("{ratio:.2}"), "at most 1.15", ratio <= 1.15);
        verdict("the harness's own CPU time", format!("{own_cpu:.2} s"), "under 2 s", own_cpu < 2.0);
        verdict(
            "its memory, with the fake engines",
            format!("{:.0} MB", measured.peak_megabytes),
            "under 100 MB",
            measured.peak_megabytes < 100.0,
        );
    }
}

pub fn ten_times_the_scenarios() {
    let once = copies_of_the_suite(1);
    let tenfold = copies_of_the_suite(10);
    println!("\nCopies of the scenarios that do not wait, on the reference plugin");
    for measured in [&once, &tenfold] {
        let what = format!("{} scenarios, {} findings", measured.report.scenarios.len(), measured.report.results.len());
        note(&what, format!("{:.1} s, {:.0} MB", measured.seconds, measured.peak_megabytes));
    }
    let ratio = tenfold.seconds / once.seconds;
    verdict("time for ten times the scenarios", format!("{ratio:.1} times"), "at most 10", ratio <= 10.0);
}

fn copies_of_the_suite(copies: usize) -> Measured {
    let folder = tempfile::tempdir().unwrap();
    for file in built_in().unwrap().iter().filter(|file| file.scenario.steps().all(|step| step.wait_ms() == 0)) {
        for copy in 0..copies {
            write_file(&folder.path().join(format!("copy-{copy}/{}.toml", file.id)), &file.source.text).unwrap();
        }
    }
    let words = ["--host", "kimi", "--reference", "--only", "copy-*", "--scenarios"].map(Path::new);
    run(&words.into_iter().chain([folder.path()]).map(Path::as_os_str).collect::<Vec<_>>())
}
