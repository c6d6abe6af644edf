//! The example files in the pages: scenarios, settings, and a small plugin for each host that imports its plugins.

use std::path::Path;

use assert_cmd::assert::OutputAssertExt;
use respire_conform::plugin::copy_tree;

use crate::pages::{code_blocks, host_page, project};
use crate::program::{conform, play_turn, write};

/// What the example plugins say to the model: a memory, the reason for a denial, and a reminder.
const REPLIES: [&str; 3] =
    ["Memory: deploys use the canary pool.", "Do not delete the notes.", "Save what matters with rsrs."];

fn toml_in(page: &str) -> Vec<String> {
    let blocks = code_blocks(page).into_iter().filter(|block| block.language == "toml");
    let texts: Vec<String> = blocks.map(|block| block.text).collect();
    assert!(!texts.is_empty(), "{page} has no TOML");
    texts
}

#[test]
fn the_example_scenarios_are_valid() {
    let scratch = tempfile::tempdir().unwrap();
    for scenario in toml_in("docs/scenarios.md") {
        write(&scratch.path().join("own/example.toml"), &scenario);
        conform(scratch.path(), &["list", "scenarios", "--scenarios", "own"]).assert().success();
    }
}

#[test]
fn the_example_settings_are_valid() {
    let scratch = tempfile::tempdir().unwrap();
    copy_tree(&project("examples/deaf-plugin"), &scratch.path().join("plugin")).unwrap();
    for settings in [toml_in("docs/ci.md"), toml_in("docs/rules.md")].concat() {
        write(&scratch.path().join("plugin/respire-conform.toml"), &settings);
        conform(scratch.path(), &["plugin", "--only", "package.loads"]).assert().success();
    }
}

#[test]
fn the_example_plugins_work() {
    for host in ["dsh", "openclaw", "hermes", "magpie", "astrbot"] {
        assert_example_works(host);
    }
}

#[test]
#[ignore = "needs `pi` on PATH"]
fn the_example_plugin_for_pi_works() {
    assert_example_works("pi");
}

#[test]
fn the_example_of_an_importing_host_works() {
    let scratch = tempfile::tempdir().unwrap();
    write_files("docs/host-protocol.md", scratch.path());
    write(&scratch.path().join("plugin/index.mjs"), &format!("export const onPrompt = () => {:?};", REPLIES[0]));
    let report = play_turn(scratch.path(), "./bolt", &REPLIES[..1]);
    assert_eq!(report["conclusion"], "conformant", "{report:#}");
}

/// Writes the files on a host's page into `scratch/plugin`, and returns all their text.
pub fn write_example(scratch: &Path, host: &str) -> String {
    write_files(&host_page(host), &scratch.join("plugin"))
}

/// Writes the files that a page shows into `folder`, and returns all their text.
pub fn write_files(page: &str, folder: &Path) -> String {
    let mut all_text = String::new();
    for block in code_blocks(page) {
        if let Some(file) = &block.file {
            write(&folder.join(file), &block.text);
            all_text += &block.text;
        }
    }
    all_text
}

/// Plays a turn on a host's example plugin. Each reply in its code must reach the model.
fn assert_example_works(host: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let code = write_example(scratch.path(), host);
    let replies: Vec<&str> = REPLIES.into_iter().filter(|reply| code.contains(reply)).collect();
    assert!(!replies.is_empty(), "the example for {host} gives no reply");

    let report = play_turn(scratch.path(), host, &replies);
    let results = report["results"].as_array().unwrap();
    let heard = results.iter().any(|result| result["rule"] == "recall.reaches-model" && result["verdict"] == "pass");
    assert!(heard && report["conclusion"] == "conformant", "{host}: {report:#}");
}
