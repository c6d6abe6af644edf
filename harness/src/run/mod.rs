//! One run of the suite on one plugin: choosing scenarios, scheduling their workers, and collecting findings.

mod baseline;
mod errand;
mod hearing;
mod interpreters;
mod machine;
mod outcome;
mod real_host;
mod rehearsal;
mod requirements;
mod schedule;
mod selection;
mod subject;
mod suite;
mod unplayed;
mod worker;
mod workplace;

pub use baseline::StaleEntry;
pub use errand::{Errand, Task};
pub use machine::{MachineFault, on_refused_thread};
pub use outcome::{Conclusion, Run, ScenarioRun};
pub use real_host::{RealHost, RealHostError};
pub use selection::{Selection, SelectionError};
pub use subject::Subject;
pub use suite::{Options, Progress, RunError, run_suite};
pub use worker::{WORKER_COMMAND, work};
pub use workplace::Workplace;
