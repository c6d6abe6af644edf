//! The real host's side of each case, as lines of the files in `recordings/<host>`.

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::{Case, TurnResult};
use crate::model::Event;

static RECORDINGS: Dir = include_dir!("$CARGO_MANIFEST_DIR/recordings");

/// The interpretation table, and all other cases.
pub const FILES: [&str; 2] = ["outcomes.jsonl", "habits.jsonl"];

pub fn line_of(case: &Case, turns: &[TurnResult]) -> Value {
    let (Some((event, result)), [turn]) = (&case.cell, turns) else {
        return json!({"case": case.name, "turns": turns});
    };
    let calls = |event: Event| turn.notes.iter().filter(|note| *note == event.name()).count();
    json!({
        "case": result.name, "event": event, "stdout": result.stdout, "stderr": result.stderr,
        "exit": result.exit.map_or(json!("timeout"), Value::from),
        "effect": turn.effect, "model_saw": (!turn.model_saw.is_empty()).then(|| turn.model_saw.join("\n")),
        "continuations": turn.continuations, "calls": calls(*event), "stop_calls": calls(Event::Stop),
    })
}

/// The content of each of [`FILES`].
pub fn render(lines: &[Value]) -> [String; 2] {
    [true, false].map(|of_table| {
        let own = lines.iter().filter(|line| line.get("event").is_some() == of_table);
        own.map(|line| format!("{line}\n")).collect()
    })
}

/// The lines that this program was built with.
pub fn embedded(host: &str) -> Vec<Value> {
    let texts = FILES.iter().filter_map(|file| RECORDINGS.get_file(format!("{host}/{file}"))?.contents_utf8());
    texts.flat_map(parse).flatten().collect()
}

pub fn parse(text: &str) -> serde_json::Result<Vec<Value>> {
    text.lines().map(serde_json::from_str).collect()
}

/// A line for each of `cases` that has one, in their order. A `fresh` line replaces an `earlier` one.
pub fn updated(cases: &[Case], earlier: &[Value], fresh: &[Value]) -> Vec<Value> {
    let is_of = |line: &Value, case: &Case| match &case.cell {
        Some((event, result)) => line["case"] == result.name && line["event"] == event.name(),
        None => line["case"] == case.name,
    };
    cases.iter().filter_map(|case| fresh.iter().chain(earlier).find(|line| is_of(line, case))).cloned().collect()
}
