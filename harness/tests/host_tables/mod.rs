//! Tables of what each host does with a hook's output and processes, checked against the emulated hosts.

mod antigravity;
mod children;
mod contracts;
mod explored;
mod recorded;

use libtest_mimic::Trial;

use crate::Tests;

pub fn add_tests(tests: &mut Tests) {
    antigravity::add_tests(tests);
    children::add_tests(tests);
    contracts::add_tests(tests);
    recorded::add_tests(tests);
    explored::add_tests(tests);
}

/// The group for a test of one hook.
fn group(tests: &mut Tests, waits: bool) -> &mut Vec<Trial> {
    if waits { &mut tests.waiting } else { &mut tests.short }
}
