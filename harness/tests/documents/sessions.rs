//! The terminal sessions that the READMEs show.
//!
//! In a `console` block, each line that starts with `$` is run, and the lines after it are its output. There, `...`
//! stands for any lines and `[..]` for any part of a line.

use std::path::Path;
use std::process::Command;

use respire_conform::plugin::copy_tree;
use snapbox::Data;
use snapbox::filter::NormalizeToExpected;

use crate::pages::{assert_current, code_blocks, project, read};
use crate::program::PROGRAM;

#[test]
fn the_commands_in_the_readmes_print_what_is_shown() {
    for readme in ["README.md", "README.zh-CN.md"] {
        let scratch = tempfile::tempdir().unwrap();
        copy_tree(&project("examples"), &scratch.path().join("examples")).unwrap();
        let mut page = read(readme);
        assert!(page.contains("```console\n$ respire-conform"), "{readme} shows no command");
        for block in code_blocks(readme) {
            if block.language == "console" {
                page = page.replace(&block.text, &replay(&block.text, scratch.path()));
            }
        }
        assert_current(readme, &page);
    }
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
