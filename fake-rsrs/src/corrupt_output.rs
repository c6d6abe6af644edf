//! The corrupt output of a faulty engine. All of it contains a marker, so that a leak into the model can be traced.

use serde_json::{Value, json};

use crate::Operation;

pub fn panic(marker: &str) -> String {
    format!(
        "\nthread 'main' panicked at src/store.rs:214:37:\n{marker}: index out of bounds\n\
         note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n"
    )
}

pub fn junk(marker: &str) -> String {
    format!("<html>{marker} unexpected reply from the runtime</html>\n")
}

pub fn banner(marker: &str) -> String {
    format!("{marker} a newer rsrs is available\n")
}

pub fn noise(marker: &str) -> String {
    format!("WARN {marker} an engine hook was slow\n")
}

/// Returns the first half of an envelope, with the marker as the first field of its summary.
pub fn cut_json(envelope: &Value, marker: &str) -> String {
    let whole = envelope.to_string();
    let (head, rest) = whole.split_once(r#""summary":{"#).unwrap_or(("{", ""));
    let half = &rest[..rest.floor_char_boundary(rest.len() / 2)];
    format!(r#"{head}"summary":{{"note":{},{half}"#, json!(marker))
}

/// Returns an `ok` envelope in which every field that a caller reads has the wrong type.
pub fn wrong_types(envelope: &Value, operation: Operation, marker: &str) -> Value {
    let text = json!({"text": marker});
    let row = json!({"id": 40_417, "title": text, "content": text, "score": marker, "state": text});
    let mut summary = envelope["summary"].clone();
    for value in summary.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        *value = if value.is_string() { text.clone() } else { json!(marker) };
    }
    summary["id"] = row["id"].clone();
    let details = match operation {
        Operation::Recall | Operation::Lookup | Operation::List | Operation::InjectTargets => {
            json!([row])
        }
        Operation::Show => json!({"entry": row}),
        _ => row,
    };
    json!({
        "command": envelope["command"], "status": "ok", "summary": summary,
        "items": [{"name": 40_417, "status": "ok", "value": text}],
        "actions": [], "errors": [], "details": details, "related": [],
    })
}
