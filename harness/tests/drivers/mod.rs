//! The drivers and the scripted reviewer, compared with what is recorded and known of those hosts.
//!
//! The ignored tests need a real host, and `.ci/run in-process` runs them.

mod astrbot;
mod driver;
mod hermes;
mod magpie;
mod real_astrbot;
mod real_hermes;
mod real_openclaw;
mod reviewer;
mod suites;
mod traces;
