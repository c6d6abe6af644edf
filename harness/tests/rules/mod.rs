//! Tests of the rules: good plugins pass, every rule catches a fault, and a plugin that does nothing earns no pass.
//!
//! `.ci/run` runs the ignored tests. They either play many scenarios or are marked `[needs-hosts]`.

mod faulty;
mod good;
mod idle;
mod play;
mod reference;

use libtest_mimic::Trial;

use crate::Tests;

pub fn add_tests(tests: &mut Tests) {
    faulty::add_tests(tests);
    reference::add_tests(tests);
    good::add_tests(tests);
    idle::add_tests(tests);
}

/// Marks a test that `.ci/run in-process` runs, after it has installed `pi` and `bun`.
fn needs_hosts(test: Trial) -> Trial {
    test.with_kind("needs-hosts").with_ignored_flag(true)
}
