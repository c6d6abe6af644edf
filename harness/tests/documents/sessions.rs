//! The terminal sessions that the pages show.
//!
//! In a `console` block, each line that starts with `$` is run, and the lines after it are its output. There, `...`
//! stands for any lines and `[..]` for any part of a line.

use std::path::Path;
use std::process::Command;

use respire_conform::plugin::copy_tree;
use snapbox::Data;
use snapbox::filter::NormalizeToExpected;

use crate::examples::write_files;
use crate::pages::{assert_current, code_blocks, project, read};
use crate::program::{PROGRAM, conform, report};

#[test]
fn the_commands_in_the_readmes_print_what_is_shown() {
    for readme in ["README.md", "README.zh-CN.md"] {
        let scratch = tempfile::tempdir().unwrap();
        copy_tree(&project("examples"), &scratch.path().join("examples")).unwrap();
        assert_sessions_current(readme, scratch.path());
    }
}

#[test]
#[ignore = "plays a whole suite"]
fn the_page_on_adding_a_host_leads_from_an_empty_folder_to_a_verdict() {
    let scratch = tempfile::tempdir().unwrap();
    write_files("docs/adding-a-host.md", scratch.path());
    assert_sessions_current("docs/adding-a-host.md", scratch.path());

    let hook = scratch.path().join("plugin/recall.py");
    std::fs::write(&hook, std::fs::read_to_string(&hook).unwrap().replace("\"say\"", "\"text\"")).unwrap();
    let broken = report(&mut conform(scratch.path(), &["--host", "./acme", "plugin", "--only", "recall/keywords"]));
    assert_eq!(broken["conclusion"], "not-conformant", "{broken:#}");
}

fn assert_sessions_current(path: &str, folder: &Path) {
    let mut page = read(path);
    assert!(page.contains("```console\n$ respire-conform"), "{path} shows no command");
    for block in code_blocks(path) {
        if block.language == "console" {
            page = page.replace(&block.text, &replay(&block.text, folder));
        }
    }
    assert_current(path, &page);
}

/// Runs the commands of a session, and returns the session as it is now. Wildcards that still match are kept.
fn replay(session: &str, folder: &Path) -> String {
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut replayed = String::new();
    for exchange in format!("\n{}", session.trim_end()).split("\n$ ").skip(1) {
        let exchange = format!("{exchange}\n");
        let (command, shown) = exchange.split_once('\n').unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(folder).env("PATH", &path).env("NO_COLOR", "1").env("LANGUAGE", "en");
        let output = shell.output().unwrap();
        let expected_code = i32::from(shown.contains("fail["));
        assert_eq!(output.status.code(), Some(expected_code), "{command}\n{output:?}");

        let printed = Data::text(String::from_utf8(output.stdout).unwrap());
        let printed = NormalizeToExpected::new().redact().normalize(printed, &Data::text(shown));
        replayed += &format!("$ {command}\n{}", printed.render().unwrap());
    }
    replayed
}
