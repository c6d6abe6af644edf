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

/// Lists the changes that are in force in the step with this index, as a scenario file writes them.
pub fn setup_until(scenario: &Scenario, index: usize) -> Vec<String> {
    const LASTING: [&str; 8] =
        ["engine", "config", "lower_config", "config_saved", "env", "move_to", "grow_log_to", "read_only_home"];
    const IN_ONE_STEP: [&str; 6] = ["faults", "start", "session", "pad_to", "review_stalls", "image"];
    let mut lines = Vec::new();
    for (position, step) in scenario.steps().enumerate().take(index + 1) {
        for (key, value) in Table::try_from(step).unwrap_or_default() {
            if LASTING.contains(&key.as_str()) || (position == index && IN_ONE_STEP.contains(&key.as_str())) {
                lines.push(format!("step {}: {key} = {value}", position + 1));
            }
        }
    }
    lines
}

fn write_pairs(text: &mut String, prefix: &str, table: &Table) {
    for (key, value) in table {
        let _ = writeln!(text, "{prefix}{} = {value}", Key::new(key));
    }
}
