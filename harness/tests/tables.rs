//! The test program for tables. Each row is a named test that can be run alone.
//!
//! `cargo test --test tables -- --list` prints the names, and `cargo test --test tables "a space in the name"` runs
//! one faulty variant.

// The module is public because each test program uses only a part of it.
pub mod support;

mod host_tables;
mod rules;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// The tests, in groups by how many of them may run at the same time.
///
/// Plugins have real deadlines, so a test can fail only because too many others keep the cores busy.
#[derive(Default)]
struct Tests {
    /// Tests that do little but wait for a timeout.
    waiting: Vec<Trial>,
    /// Tests that play one hook or one scenario.
    short: Vec<Trial>,
    /// Tests that play many scenarios, which the harness itself runs in parallel.
    long: Vec<Trial>,
}

/// Makes a test that fails when `check` panics.
fn test(name: impl Into<String>, check: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        check();
        Ok(())
    })
}

fn main() -> ExitCode {
    let mut tests = Tests::default();
    host_tables::add_tests(&mut tests);
    rules::add_tests(&mut tests);

    let arguments = Arguments::from_args();
    let mut exit_code = ExitCode::SUCCESS;
    for (group, threads) in [(tests.waiting, 48), (tests.short, 6), (tests.long, 2)] {
        let mut arguments = arguments.clone();
        arguments.test_threads.get_or_insert(threads);
        let conclusion = libtest_mimic::run(&arguments, group);
        if conclusion.has_failed() {
            exit_code = conclusion.exit_code();
        }
    }
    exit_code
}
