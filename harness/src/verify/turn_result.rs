//! The result of one turn. It holds only what both a real host and the emulation show, without the paths and ids of one
//! run.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::InstalledPlugin;
use crate::model::{Delivery, Observed};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnResult {
    pub effect: TurnEffect,
    /// The plugin's texts inside the host's wrappers. A text that is repeated directly is listed once.
    pub model_saw: Vec<String>,
    pub continuations: u32,
    /// The lines that the hooks recorded with `note`, sorted.
    pub notes: Vec<String>,
}

/// What the plugin's hooks did to a turn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEffect {
    #[default]
    None,
    Context,
    Blocked,
    ToolDenied,
    Continued,
    TurnEnded,
}

impl TurnResult {
    pub fn of(observed: &Observed, notes: &str, installed: &InstalledPlugin) -> Self {
        // A blank reason tells the model nothing, and a real host's requests are read without it.
        let mut observed = observed.clone();
        observed.seen.retain(|seen| !seen.text.trim().is_empty());
        let mut model_saw: Vec<String> =
            observed.seen.iter().map(|seen| with_placeholders(&seen.framed, installed)).collect();
        model_saw.dedup();
        let mut notes: Vec<String> = notes
            .lines()
            .filter(|note| !note.is_empty())
            .map(|note| with_placeholders(&without_ids(note), installed))
            .collect();
        notes.sort();
        Self { effect: TurnEffect::of(&observed), model_saw, continuations: observed.continuations, notes }
    }

    /// Returns a copy without the notes that `other` also has. Each note of `other` removes one equal note.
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

impl TurnEffect {
    fn of(observed: &Observed) -> Self {
        match (&observed.prompt, &observed.tool) {
            (Some(Delivery::Blocked(_)), _) => Self::Blocked,
            (_, Some(Delivery::Blocked(_))) if observed.seen.is_empty() => Self::TurnEnded,
            (_, Some(Delivery::Blocked(_))) => Self::ToolDenied,
            _ if observed.continuations > 0 => Self::Continued,
            _ if observed.seen.is_empty() => Self::None,
            _ => Self::Context,
        }
    }
}

/// Returns the effect of a turn under the name that the recordings use.
pub fn effect_of(observed: &Observed) -> &'static str {
    match TurnEffect::of(observed) {
        TurnEffect::None => "none",
        TurnEffect::Context => "context",
        TurnEffect::Blocked => "blocked",
        TurnEffect::ToolDenied => "tool_denied",
        TurnEffect::Continued => "continued",
        TurnEffect::TurnEnded => "turn_ended",
    }
}

/// Replaces the ids and file names in a payload, because they differ between runs. Other values and the order of keys
/// stay.
fn without_ids(note: &str) -> String {
    let Ok(Value::Object(mut payload)) = serde_json::from_str(note) else { return note.to_owned() };
    for (key, value) in &mut payload {
        if value.is_string() && (key.ends_with("_id") || key.ends_with("_path")) {
            *value = "<ID>".into();
        }
    }
    Value::Object(payload).to_string()
}

/// Replaces the paths, ids and times of this run with placeholders, and shortens long runs of `x`.
fn with_placeholders(text: &str, installed: &InstalledPlugin) -> String {
    let places = [
        ("<PLUGIN_DATA>", installed.data.as_ref()),
        ("<PLUGIN_ROOT>", Some(&installed.root)),
        ("<CWD>", Some(&installed.project)),
        ("<HOME>", Some(&installed.home)),
        ("<TMPDIR>", Some(&installed.tmp)),
    ];
    let mut text = text.to_owned();
    for (name, path) in places {
        if let Some(path) = path {
            text = text.replace(&path.display().to_string(), name);
        }
    }
    let text = replace_all(&text, "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", |_| "<UUID>".to_owned());
    let text = replace_all(&text, r"Wall time: [\d.]+", |_| "Wall time: <SECONDS>".to_owned());
    // Some hosts run a copy of the plugin, in a folder that is named after its digest.
    let text = replace_all(&text, r"<HOME>/[\w./-]*-[0-9a-f]{64}", |_| "<PLUGIN_ROOT>".to_owned());
    let text = replace_all(&text, "/[0-9a-f]{32}(?=/)", |_| "/<DIGEST>".to_owned());
    replace_all(&text, "x{100,}", |run| format!("<x*{}>", run.len()))
}

/// Replaces each `<x*N>` with N letters `x`.
pub fn expand_runs(text: &str) -> String {
    replace_all(text, r"<x\*\d+>", |run| "x".repeat(run[3..run.len() - 1].parse().unwrap_or_default()))
}

/// Replaces each match of the regular expression `pattern` with the result of `with`.
pub fn replace_all(text: &str, pattern: &str, with: impl Fn(&str) -> String) -> String {
    let found: Vec<_> = regress::Regex::new(pattern).iter().flat_map(|regex| regex.find_iter(text)).collect();
    let mut result = text.to_owned();
    for found in found.iter().rev() {
        result.replace_range(found.range(), &with(&text[found.range()]));
    }
    result
}
