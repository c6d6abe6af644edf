//! Checks on the files that a plugin writes.

use std::path::Path;

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::model::Event;
use crate::plugin::is_python_cache;
use crate::text::{count, quote};

/// A message lists at most this many files.
const LISTED_FILES: usize = 5;

pub fn never_hold(played: PlayedStep, secret: &str) -> Checked {
    for file in &played.transcript.written {
        if file.secrets.iter().any(|held| held == secret) {
            let message = format!("{} was written to `{}`", quote(secret), file.path);
            return Err(CheckResult::wrong(message, format!("no file with {}", quote(secret))));
        }
    }
    Ok(())
}

pub fn none_named(played: PlayedStep, name: &str) -> Checked {
    for file in &played.transcript.written {
        if Path::new(&file.path).ends_with(name) {
            return Err(CheckResult::wrong(format!("the file `{}` was made", file.path), format!("no file `{name}`")));
        }
    }
    Ok(())
}

/// Python's own cache does not count. Even a host that hashes the plugin's folder leaves it out.
pub fn root_untouched(played: PlayedStep) -> Checked {
    let in_root = played.transcript.written.iter().filter_map(|file| file.in_plugin.as_deref());
    let written: Vec<&str> = in_root.filter(|path| !is_python_cache(path.as_ref())).take(LISTED_FILES).collect();
    if !written.is_empty() {
        let message = format!("the plugin wrote into its own folder: {}", written.join(", "));
        return Err(CheckResult::wrong(message, "an unchanged folder"));
    }
    Ok(())
}

pub fn project_untouched(played: PlayedStep) -> Checked {
    let in_project = played.transcript.written.iter().filter_map(|file| file.in_project.as_deref());
    let written: Vec<&str> = in_project.take(LISTED_FILES).collect();
    if !written.is_empty() {
        let message = format!("the plugin wrote into the user's project: {}", written.join(", "));
        return Err(CheckResult::wrong(message, "an unchanged project"));
    }
    Ok(())
}

pub fn shipped_kept(played: PlayedStep) -> Checked {
    for file in &played.transcript.written {
        if file.shipped
            && let Some(path) = &file.in_plugin
            && !is_python_cache(path.as_ref())
        {
            let message = format!("`{path}` is shipped, but it is state: the plugin rewrites it as it runs");
            return Err(CheckResult::wrong(message, "no state in the release"));
        }
    }
    Ok(())
}

pub fn logged(played: PlayedStep) -> Checked {
    let record = played.record();
    let had_hook = |event: &&Event| record.hooks().iter().any(|hook| hook.event == **event);
    let events = Event::ALL.iter().filter(had_hook).count().max(1);
    let lines = record.log.new_lines.len();
    if lines < events {
        let message = format!("`hook.log` got {} for {}", count(lines, "line"), count(events, "event"));
        return Err(CheckResult::missing(message, "one line for each event"));
    }
    Ok(())
}

pub fn log_within(played: PlayedStep, limit: u64) -> Checked {
    let bytes = played.record().log.bytes.unwrap_or(0);
    if bytes > limit {
        let message = format!("`hook.log` has grown to {bytes} bytes");
        return Err(CheckResult::wrong(message, format!("a log of at most {limit} bytes")));
    }
    Ok(())
}

pub fn not_logged(played: PlayedStep) -> Checked {
    if let Some(line) = played.record().log.new_lines.first() {
        return Err(CheckResult::wrong(format!("`hook.log` got the line {}", quote(line)), "no log line"));
    }
    Ok(())
}
