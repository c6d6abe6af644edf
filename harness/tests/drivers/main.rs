//! The drivers and the scripted reviewer, held against what is recorded and known of those hosts.
//!
//! The ignored tests play whole suites or need a real host; `.ci/run in-process` runs them.

mod driver;
mod hermes;
mod magpie;
mod real_hermes;
mod real_openclaw;
mod reviewer;
mod suites;
mod traces;
