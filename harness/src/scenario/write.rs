//! Writing a scenario in the layout that a person would choose: one line for each key.

use std::fmt::Write;

use toml::{Table, Value};
use toml_edit::Key;

use super::Scenario;

pub fn to_text(scenario: &Scenario) -> Result<String, toml::ser::Error> {
    let mut head = Table::try_from(scenario)?;
    let memories = head.remove("memories");
    let steps = head.remove("step");
    let mut text = String::new();
    write_pairs(&mut text, "", &head);
    if let Some(Value::Table(memories)) = memories {
        text.push_str("\n[memories]\n");
        write_pairs(&mut text, "", &memories);
    }
    for step in steps.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_table) {
        text.push_str("\n[[step]]\n");
        let mut step = step.clone();
        let expect = step.remove("expect");
        write_pairs(&mut text, "", &step);
        if let Some(Value::Table(expect)) = expect {
            write_pairs(&mut text, "expect.", &expect);
        }
    }
    Ok(text)
}

fn write_pairs(text: &mut String, prefix: &str, table: &Table) {
    for (key, value) in table {
        let _ = writeln!(text, "{prefix}{} = {value}", Key::new(key));
    }
}
