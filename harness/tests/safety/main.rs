//! The harness on an author's machine: it ends what it starts, and touches nothing of theirs.

#![cfg(target_os = "linux")]

mod boundary;
mod decoys;
mod faults;
mod machine;
mod runaways;
#[allow(dead_code, unused_imports)]
#[path = "../sound/mod.rs"]
mod sound;
#[allow(dead_code)]
#[path = "../cli/support.rs"]
mod support;
