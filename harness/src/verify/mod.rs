//! The agreement check: one probe plugin through the real host and through the emulation, case by case.

mod bench;
mod case;
mod habits;
mod loading;
mod recordings;
mod sighting;
mod table;
mod trial;

pub use bench::{Emulated, emulate, sandbox_in};
pub use case::{Case, HARMLESS_COMMAND, HARMLESS_OUTPUT, ProbeLayout, cases};
pub use recordings::{FILES, embedded, line_of, parse, render, updated};
pub use sighting::{Sighting, effect_of, expand_runs, replace_all};
pub use trial::{Agreement, Trial, try_cases};
