//! The command on plugins for OpenViking.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use respire_conform::engine;
use respire_conform::model::EngineKind;
use respire_conform::os::write_script;
use respire_conform::plugin::copy_tree;
use serde_json::Value;
use tempfile::TempDir;

fn sound(host: &str) -> TempDir {
    let (sources, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sound/openviking"), TempDir::new().unwrap());
    [host, "common"].iter().for_each(|part| copy_tree(&sources.join(part), folder.path()).unwrap());
    folder
}

fn conform(plugin: &TempDir, options: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_respire-conform"));
    command.arg(plugin.path()).args(["--seed", "1", "--format", "json"]).args(options).output().unwrap()
}

/// Neither host nor engine is named, so both must be detected.
fn assert_passes(host: &str, options: &[&str], rules: &[&str]) {
    let output = conform(&sound(host), options);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let results = report["results"].as_array().unwrap();
    let amiss = results.iter().filter(|result| result["verdict"] != "pass" && result["verdict"] != "not-applicable");
    let amiss: Vec<_> =
        amiss.map(|result| format!("{} {} {}", result["rule"], result["scenario"], result["message"])).collect();
    assert_eq!((report["host"].as_str(), output.status.code(), amiss), (Some(host), Some(0), Vec::new()));
    for rule in rules {
        assert!(results.iter().any(|result| result["rule"] == *rule && result["verdict"] == "pass"), "{host}: {rule}");
    }
}

#[test]
fn a_sound_plugin_passes_a_scenario_on_each_host() {
    assert_passes("zcode", &["--only", "capture/injected"], &["capture.once", "hook.no-orphans"]);
    assert_passes("astrbot", &["--only", "isolation/fanout"], &["capture.isolation"]);
    assert_passes("open-webui", &["--only", "tools/down"], &["tools.serve"]);
}

#[test]
#[ignore = "plays whole suites"]
fn the_sound_plugins_pass_their_suites() {
    // They capture each prompt as it is, credentials included.
    let options = ["--strict", "--skip", "privacy.*"];
    assert_passes("zcode", &options, &["recall.degrades", "session.profile", "capture.complete", "tool.redirect"]);
    assert_passes("astrbot", &options, &["recall.degrades", "capture.complete", "capture.isolation"]);
    assert_passes("open-webui", &options, &["tools.serve"]);
}

#[test]
fn a_missing_package_is_one_message_and_no_verdict() {
    let plugin = sound("astrbot");
    fs::write(
        plugin.path().join("requirements.txt"),
        "\u{feff}not-installed-here>=1 # why\r\nother; os_name == 'nt'\r\n",
    )
    .unwrap();
    let output = conform(&plugin, &[]);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(3), 1), "{message}");
    assert!(message.contains("not installed: not-installed-here;") && message.contains("--python"), "{message}");
}

#[test]
fn the_chosen_interpreter_is_the_one_that_is_asked() {
    let (plugin, folder) = (sound("astrbot"), TempDir::new().unwrap());
    let python = folder.path().join("old python");
    let complaint = || String::from_utf8(conform(&plugin, &["--python", python.to_str().unwrap()]).stderr).unwrap();
    assert!(complaint().contains("is not a program"));
    write_script(&python, "echo Python 3.6.1").unwrap();
    assert!(complaint().contains("`Python 3.6.1`"));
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
    let output = conform(&sound("astrbot"), &["--engine", "rsrs"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("only plugins for OpenViking"));
}
