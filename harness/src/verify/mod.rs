//! The agreement check: one probe plugin through the real host and through the emulation, case by case.

mod case;
mod comparison;
mod loading;
mod probe;
mod process_cases;
mod recordings;
mod table;
mod turn_result;

pub use case::{Case, cases};
pub use comparison::{Agreement, Comparison, try_cases, try_named_cases};
pub use probe::{Emulated, emulate, sandbox_in};
pub use recordings::{FILES, embedded, line_of, parse, render, updated};
pub use turn_result::{TurnResult, effect_of, expand_runs, replace_all};
