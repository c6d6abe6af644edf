//! The table that the engine prints for an envelope when `--json` is not given.

use serde_json::Value;

use crate::envelope::{Envelope, Status};
use crate::ids::short;

pub fn render(envelope: &Envelope) -> String {
    if envelope.summary["mode"] == "off" {
        return String::new();
    }
    match envelope.command.as_str() {
        "prompt" if envelope.status == Status::Ok => {
            return plain(&envelope.summary["instructions"]);
        }
        "version" if envelope.status == Status::Ok => {
            return format!("rsrs {}\n", plain(&envelope.summary["version"]));
        }
        _ => {}
    }
    let rows = if envelope.items.is_empty() { summary_rows(envelope) } else { item_rows(envelope) };
    let mut text = columns(&rows);
    for (label, lines) in [("ACTION", &envelope.actions), ("ERROR", &envelope.errors)] {
        text.extend(lines.iter().map(|line| format!("{label}: {}\n", one_line(line))));
    }
    text
}

fn summary_rows(envelope: &Envelope) -> Vec<Vec<String>> {
    let mut rows = vec![vec!["ITEM".into(), "VALUE".into()]];
    let fields = envelope.summary.as_object().into_iter().flatten();
    rows.extend(fields.map(|(key, value)| vec![key.clone(), plain(value)]));
    rows
}

fn item_rows(envelope: &Envelope) -> Vec<Vec<String>> {
    let mut rows = vec![vec!["ITEM".into(), "STATUS".into(), "VALUE".into()]];
    if envelope.items.iter().any(|item| item.action.is_some()) {
        rows[0].push("ACTION".into());
    }
    for item in &envelope.items {
        let status = match item.status {
            Status::Ok => "PASS".into(),
            other => other.name().to_uppercase(),
        };
        let cells = [item.name.clone(), status, item.value.clone()];
        rows.push(cells.into_iter().chain(item.action.map(String::from)).collect());
    }
    for link in &envelope.related {
        let value = format!("{} {}", plain(&link["relation"]), plain(&link["title"]));
        rows.push(vec![short(&plain(&link["id"])).into(), "PASS".into(), value]);
    }
    rows
}

fn columns(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let mut text = String::new();
    for row in rows {
        let padded = |(cell, width): (&String, &usize)| one_line(cell) + &" ".repeat(width + 2 - cell.chars().count());
        text += row.iter().zip(&widths).map(padded).collect::<String>().trim_end();
        text.push('\n');
    }
    text
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
