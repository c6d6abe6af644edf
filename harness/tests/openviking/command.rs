//! The command on plugins for OpenViking.

use std::fs;

use assert_cmd::Command;
use predicates::str::contains;
use respire_conform::engine;
use respire_conform::model::EngineKind;
use respire_conform::os::write_script;
use snapbox::assert_data_eq;
use tempfile::TempDir;

use crate::support::good_plugin::Package;
use crate::support::{conform, report, stderr};

/// The command on this plugin. It names neither host nor engine, so both must be detected.
fn check(plugin: &Package, options: &[&str]) -> Command {
    let mut command = conform(&["--seed", "1"]);
    command.arg(plugin.path()).args(options);
    command
}

fn assert_passes(host: &str, options: &[&str], rules: &[&str]) {
    let report = report(&mut check(&Package::for_openviking(host), options));
    assert_eq!(report.run.host, host);
    report.assert_passes(rules);
}

#[test]
fn a_good_plugin_passes_a_scenario_on_each_host() {
    assert_passes("zcode", &["--only", "capture/injected"], &["capture.once", "hook.no-orphans"]);
    assert_passes("astrbot", &["--only", "isolation/fanout"], &["capture.isolation"]);
    assert_passes("open-webui", &["--only", "tools/down"], &["tools.serve"]);
}

#[test]
fn a_missing_package_is_one_message_and_no_verdict() {
    let plugin = Package::for_openviking("astrbot");
    plugin.add("requirements.txt", "\u{feff}not-installed-here>=1 # why\r\nother; os_name == 'nt'\r\n");
    let message = stderr(&mut check(&plugin, &[]), 3);
    assert_data_eq!(message, "error: [..]not installed: not-installed-here;[..]--python[..]\n");
}

#[test]
fn the_chosen_interpreter_is_the_one_that_is_asked() {
    let plugin = Package::for_openviking("astrbot");
    let folder = TempDir::new().unwrap();
    let python = folder.path().join("old python");
    let run = || check(&plugin, &["--python", python.to_str().unwrap()]).assert().failure();
    run().stderr(contains("is not a program"));
    write_script(&python, "echo Python 3.6.1").unwrap();
    run().stderr(contains("`Python 3.6.1`"));
}

#[test]
fn the_engine_is_detected_from_code_and_not_from_names() {
    let folder = TempDir::new().unwrap();
    let with = |file: &str, text: &str| {
        fs::write(folder.path().join(file), text).unwrap();
        engine::detect(folder.path())
    };
    assert_eq!(with("README.md", "Set OPENVIKING_URL."), EngineKind::Rsrs);
    assert_eq!(with("openviking.py", "NAME = 'OpenViking'"), EngineKind::Rsrs);
    assert_eq!(with("hook.mjs", "fetch(base + '/api/v1/search/find')"), EngineKind::Openviking);
    assert_eq!(with("engine.mjs", "spawn('rsrs')"), EngineKind::Rsrs);
}

#[test]
fn a_host_that_is_only_played_with_openviking_refuses_the_other_engine() {
    let plugin = Package::for_openviking("open-webui");
    check(&plugin, &["--engine", "rsrs"]).assert().code(2).stderr(contains("only plugins for OpenViking"));
}
