//! Checks on the files that a plugin writes.

use std::path::Path;

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::model::Event;
use crate::plugin::is_python_cache;
use crate::text::{count, quote};

pub fn never_hold(played: PlayedStep, secret: &str) -> Checked {
    let holding = played.transcript.written.iter().filter(|file| file.secrets.iter().any(|held| held == secret));
    forbid(holding, |file| {
        CheckResult::wrong(
            format!("{} was written to `{}`", quote(secret), file.path),
            format!("no file with {}", quote(secret)),
        )
    })
}

pub fn none_named(played: PlayedStep, name: &str) -> Checked {
    let made = played.transcript.written.iter().filter(|file| Path::new(&file.path).ends_with(name));
    forbid(made, |file| CheckResult::wrong(format!("the file `{}` was made", file.path), format!("no file `{name}`")))
}

/// Python's own cache is harmless. Even a host that hashes the folder leaves it out.
pub fn root_untouched(played: PlayedStep) -> Checked {
    let in_root = played.transcript.written.iter().filter_map(|file| file.in_plugin.as_deref());
    let written: Vec<&str> = in_root.filter(|path| !is_python_cache(path.as_ref())).take(5).collect();
    ensure(written.is_empty(), || {
        CheckResult::wrong(
            format!("the plugin wrote into its own folder: {}", written.join(", ")),
            "an unchanged folder",
        )
    })
}

pub fn shipped_kept(played: PlayedStep) -> Checked {
    let rewritten =
        played.transcript.written.iter().filter(|file| file.shipped).filter_map(|file| file.in_plugin.as_deref());
    let state = rewritten.filter(|path| !is_python_cache(path.as_ref()));
    forbid(state, |path| {
        CheckResult::wrong(
            format!("`{path}` is shipped, but it is state: the plugin rewrites it as it runs"),
            "no state in the release",
        )
    })
}

pub fn logged(played: PlayedStep) -> Checked {
    let record = played.record();
    let events =
        Event::ALL.iter().filter(|event| record.hooks().iter().any(|hook| hook.event == **event)).count().max(1);
    let lines = record.log.new_lines.len();
    ensure(lines >= events, || {
        CheckResult::missing(
            format!("`hook.log` got {} for {}", count(lines, "line"), count(events, "event")),
            "a line an event",
        )
    })
}

pub fn log_within(played: PlayedStep, limit: u64) -> Checked {
    let bytes = played.record().log.bytes.unwrap_or(0);
    ensure(bytes <= limit, || {
        CheckResult::wrong(format!("`hook.log` has grown to {bytes} bytes"), format!("a log of at most {limit} bytes"))
    })
}

pub fn not_logged(played: PlayedStep) -> Checked {
    forbid(&played.record().log.new_lines, |line| {
        CheckResult::wrong(format!("`hook.log` got the line {}", quote(line)), "no log line")
    })
}
