//! A copy of the plugin whose hooks only report that they ran.
//!
//! A real host does not show which hooks it has loaded. So each hook's command is replaced by a call to the fake
//! engine, and the engine's journal shows it. Only the commands change, so every oddity of the files stays.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde_json::Value;

use crate::model::{Event, Transcript};
use crate::plugin::{has_ending, own_files};
use crate::text::js_json;

/// A `command` key of a JSON file. The group is its value.
const COMMAND_PATTERN: &str = r#""command"\s*:\s*("(?:[^"\\]|\\.)*")"#;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MARK: &str = "traced-hook-";

/// A command that was replaced. Its number is its position in the list of all traced hooks.
pub struct TracedHook {
    /// The file that declares it, relative to the plugin's root.
    pub file: String,
    pub command: String,
}

/// Replaces the commands in the JSON files under `root`, and returns the original ones.
pub fn trace_hooks(root: &Path) -> io::Result<Vec<TracedHook>> {
    let pattern = regress::Regex::new(COMMAND_PATTERN).map_err(io::Error::other)?;
    let mut traced = Vec::new();
    for path in own_files(root).filter(|path| has_ending(path, &["json"])) {
        let file = path.strip_prefix(root).unwrap_or(&path).display().to_string();
        if file.ends_with("mcp.json") || path.metadata()?.len() > MAX_FILE_BYTES {
            continue;
        }
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let document: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        let servers = document["mcpServers"].to_string();
        let mut rewritten = String::new();
        let mut copied_up_to = 0;
        for value in pattern.find_iter(&text).filter_map(|found| found.group(1)) {
            let command: String = serde_json::from_str(&text[value.clone()]).unwrap_or_default();
            let starts_server = servers.contains(&format!("\"command\":{}", Value::from(command.as_str())));
            if command.trim().is_empty() || starts_server {
                continue;
            }
            let report = format!("rsrs recall \"{MARK}{} $(cat)\" >/dev/null", traced.len());
            rewritten.push_str(&text[copied_up_to..value.start]);
            rewritten.push_str(&Value::from(report).to_string());
            copied_up_to = value.end;
            traced.push(TracedHook { file: file.clone(), command });
        }
        if copied_up_to > 0 {
            std::fs::write(&path, rewritten + &text[copied_up_to..])?;
        }
    }
    Ok(traced)
}

/// Returns the number of the traced hook in a replaced command or in its query.
pub fn number_in(text: &str) -> Option<usize> {
    text.split_once(MARK)?.1.split(' ').next()?.parse().ok()
}

/// Returns the numbers of the hooks that ran, each with its event if scenarios fire that event.
pub fn hooks_that_ran(transcript: &Transcript) -> BTreeMap<usize, Option<Event>> {
    let mut ran = BTreeMap::new();
    for call in transcript.steps.iter().flat_map(|record| &record.calls) {
        let Some(number) = number_in(&call.text) else { continue };
        let payload = call.text.split_once(' ').map_or("", |(_, payload)| payload);
        let payload: Value = js_json::parse(payload.as_bytes()).unwrap_or_default();
        ran.insert(number, payload["hook_event_name"].as_str().and_then(Event::named));
    }
    ran
}
