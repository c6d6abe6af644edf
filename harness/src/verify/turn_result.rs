//! What came of one turn, in terms that a real host and the emulation both show, and without this run's paths and ids.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::InstalledPlugin;
use crate::model::{Delivery, Observed};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnResult {
    /// `none`, `context`, `blocked`, `tool_denied`, `continued` or `turn_ended`.
    pub effect: String,
    /// The plugin's texts inside the host's wrappers. A text that follows itself is listed once.
    pub model_saw: Vec<String>,
    pub continuations: u32,
    /// What the hooks noted, sorted.
    pub notes: Vec<String>,
}

impl TurnResult {
    pub fn of(observed: &Observed, notes: &str, installed: &InstalledPlugin) -> Self {
        let mut model_saw: Vec<String> = observed.seen.iter().map(|seen| neutral(&seen.framed, installed)).collect();
        model_saw.dedup();
        let mut notes: Vec<String> =
            notes.lines().filter(|note| !note.is_empty()).map(|note| neutral(&without_ids(note), installed)).collect();
        notes.sort();
        Self { effect: effect_of(observed).to_owned(), model_saw, continuations: observed.continuations, notes }
    }

    /// Without the notes that `other` has too, each as often as it has them.
    pub fn beyond(&self, other: &Self) -> Self {
        let mut notes = self.notes.clone();
        for shared in &other.notes {
            if let Some(index) = notes.iter().position(|note| note == shared) {
                notes.remove(index);
            }
        }
        Self { notes, ..self.clone() }
    }
}

pub fn effect_of(observed: &Observed) -> &'static str {
    match (&observed.prompt, &observed.tool) {
        (Some(Delivery::Blocked(_)), _) => "blocked",
        (_, Some(Delivery::Blocked(_))) if observed.seen.is_empty() => "turn_ended",
        (_, Some(Delivery::Blocked(_))) => "tool_denied",
        _ if observed.continuations > 0 => "continued",
        _ if observed.seen.is_empty() => "none",
        _ => "context",
    }
}

/// A payload keeps its keys, their order and their values, but ids and file names differ from run to run.
fn without_ids(note: &str) -> String {
    let Ok(Value::Object(mut payload)) = serde_json::from_str(note) else { return note.to_owned() };
    let varies = |key: &str| key.ends_with("_id") || key.ends_with("_path");
    payload.iter_mut().filter(|(key, value)| varies(key) && value.is_string()).for_each(|(_, id)| *id = "<ID>".into());
    Value::Object(payload).to_string()
}

fn neutral(text: &str, installed: &InstalledPlugin) -> String {
    let places = [
        ("<PLUGIN_DATA>", installed.data.as_ref()),
        ("<PLUGIN_ROOT>", Some(&installed.root)),
        ("<CWD>", Some(&installed.project)),
        ("<HOME>", Some(&installed.home)),
        ("<TMPDIR>", Some(&installed.tmp)),
    ];
    let places = places.into_iter().filter_map(|(name, path)| Some((name, path?.display().to_string())));
    let text = places.fold(text.to_owned(), |text, (name, path)| text.replace(&path, name));
    let text = replace_all(&text, "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", |_| "<UUID>".to_owned());
    let text = replace_all(&text, r"Wall time: [\d.]+", |_| "Wall time: <SECONDS>".to_owned());
    // A copy that is named by a digest of the plugin.
    let text = replace_all(&text, r"<HOME>/[\w./-]*-[0-9a-f]{64}", |_| "<PLUGIN_ROOT>".to_owned());
    replace_all(&text, "x{100,}", |run| format!("<x*{}>", run.len()))
}

/// `<x*N>` stands for N letters x.
pub fn expand_runs(text: &str) -> String {
    replace_all(text, r"<x\*\d+>", |run| "x".repeat(run[3..run.len() - 1].parse().unwrap_or_default()))
}

pub fn replace_all(text: &str, pattern: &str, with: impl Fn(&str) -> String) -> String {
    let found: Vec<_> = regress::Regex::new(pattern).iter().flat_map(|regex| regex.find_iter(text)).collect();
    let mut result = text.to_owned();
    found.iter().rev().for_each(|found| result.replace_range(found.range(), &with(&text[found.range()])));
    result
}
