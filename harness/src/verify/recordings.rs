//! The recorded results of the real hosts. Each case is one line of a file in `recordings/<host>`.

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::{Case, TurnResult};
use crate::model::Event;

static RECORDINGS: Dir = include_dir!("$CARGO_MANIFEST_DIR/recordings");

/// The file for the table of hook results, and the file for all other cases.
pub const FILES: [&str; 2] = ["outcomes.jsonl", "habits.jsonl"];

/// Returns the line that records `turns` as the result of `case`.
pub fn line_of(case: &Case, turns: &[TurnResult]) -> Value {
    let (Some((event, result)), [turn]) = (&case.cell, turns) else {
        return json!({"case": case.name, "turns": turns});
    };
    let calls = |event: Event| turn.notes.iter().filter(|note| *note == event.name()).count();
    let model_saw = if turn.model_saw.is_empty() { None } else { Some(turn.model_saw.join("\n")) };
    json!({
        "case": result.name, "event": event, "stdout": result.stdout, "stderr": result.stderr,
        "exit": result.exit.map_or(json!("timeout"), Value::from),
        "effect": turn.effect, "model_saw": model_saw,
        "continuations": turn.continuations, "calls": calls(*event), "stop_calls": calls(Event::Stop),
    })
}

/// Returns the content of each of [`FILES`].
pub fn render(lines: &[Value]) -> [String; 2] {
    let mut table = String::new();
    let mut others = String::new();
    for line in lines {
        let file = if line.get("event").is_some() { &mut table } else { &mut others };
        file.push_str(&format!("{line}\n"));
    }
    [table, others]
}

/// Returns the recorded lines for `host` that are built into this program.
pub fn embedded(host: &str) -> Vec<Value> {
    let texts = FILES.iter().filter_map(|file| RECORDINGS.get_file(format!("{host}/{file}"))?.contents_utf8());
    texts.flat_map(parse).flatten().collect()
}

pub fn parse(text: &str) -> serde_json::Result<Vec<Value>> {
    text.lines().map(serde_json::from_str).collect()
}

/// Returns the line of each case that has one, in the order of `cases`. A `fresh` line replaces an `earlier` one.
pub fn updated(cases: &[Case], earlier: &[Value], fresh: &[Value]) -> Vec<Value> {
    let is_of = |line: &Value, case: &Case| match &case.cell {
        Some((event, result)) => line["case"] == result.name && line["event"] == event.name(),
        None => line["case"] == case.name,
    };
    cases.iter().filter_map(|case| fresh.iter().chain(earlier).find(|line| is_of(line, case))).cloned().collect()
}
