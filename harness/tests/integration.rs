//! The test program for ordinary tests. Tests that are made from the rows of a table are in `tables.rs`.
//!
//! To run the tests of one folder, name it: `cargo test --test integration hosts::`.

// The module is public because each test program uses only a part of it.
pub mod support;

mod cli;
mod described;
mod drivers;
mod explore;
mod hosts;
mod live;
mod openviking;
#[cfg(target_os = "linux")]
mod safety;
