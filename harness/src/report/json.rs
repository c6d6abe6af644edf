//! The JSON report. It is one object for one plugin, and a list of objects for several plugins.

use serde_json::json;

use crate::model::Run;

pub fn render(runs: &[Run]) -> String {
    let text = if let [run] = runs { format!("{:#}\n", json!(run)) } else { format!("{:#}\n", json!(runs)) };
    // JSON allows `##[` and these control characters, but a terminal or a CI log would treat them as commands.
    let escape =
        |c: char| if ('\u{7f}'..='\u{9f}').contains(&c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    text.replace("##[", "#\\u0023[").chars().map(escape).collect()
}
