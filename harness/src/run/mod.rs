//! One run of the suite on one plugin: choosing scenarios, scheduling their workers, and collecting findings.

mod baseline;
mod config_search;
mod error;
mod host_task;
mod interpreters;
mod kept_promises;
mod loading;
mod not_judged;
mod order;
mod other_machines;
mod pending_scenario;
mod plan;
mod plugin_under_test;
mod preflight;
mod real_host;
mod real_loading;
mod replays;
mod requirements;
mod results;
mod run_env;
mod schedule;
mod selection;
mod suite;
mod timing;
mod traced_copy;

pub use baseline::Baseline;
pub use error::RunError;
pub use host_task::run_host_task;
pub use kept_promises::Trial;
pub use plugin_under_test::PluginUnderTest;
pub use real_host::{RealHostError, find_program, find_real_host};
pub use results::Results;
pub use run_env::RunEnv;
pub use schedule::Progress;
pub use selection::{Selection, SelectionError};
pub use suite::{Options, Suite, run_suite, run_suites};
