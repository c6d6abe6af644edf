//! The command line: its grammar, its commands, and the one place where errors become messages and exit codes.

mod args;
mod baseline;
mod check;
mod diff;
mod entry;
mod error;
mod explain;
mod explore;
mod host_choice;
mod init;
mod invocation;
mod last_run;
mod list;
mod messages;
mod named_plugin;
mod output;
mod progress;
mod saved_report;
mod schema;
mod try_prompt;
mod verify_explore;
mod verify_host;
mod verify_loader;
mod watch;

pub use entry::{PackageReference, main};
