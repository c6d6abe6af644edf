//! The check behind `verify-host`. It runs a small test plugin, called the probe, in the real host and in the
//! emulation, and compares the results.

mod case;
mod comparison;
pub mod explore;
mod files;
mod loader;
mod loading;
mod probe;
mod process_cases;
mod recordings;
mod table;
mod turn_result;

pub use case::{Case, cases};
pub use comparison::{Agreement, Comparison, Request, answer, compare_with, try_cases};
pub use files::{Entry, Files, write_files};
pub use loader::LoaderComparison;
pub use probe::{Emulated, emulate, sandbox_in};
pub use recordings::{FILES, embedded, line_of, parse, render, updated};
pub use turn_result::{TurnEffect, TurnResult, effect_of, expand_runs, replace_all};
