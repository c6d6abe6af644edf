//! A JSON report can be read back, also one that release 267962c wrote.

use respire_conform::model::{Conclusion, Run};
use serde_json::Value;

const RELEASED_REPORT: &str = include_str!("report-version-1.json");

/// Fails if `new` lacks a field of `old`, or has another value for it.
fn assert_keeps(old: &Value, new: &Value, path: &str) {
    match old {
        Value::Object(fields) => {
            for (name, value) in fields {
                let kept = new.get(name).unwrap_or_else(|| panic!("{path}.{name} is lost"));
                assert_keeps(value, kept, &format!("{path}.{name}"));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                assert_keeps(item, &new[index], &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[test]
fn a_released_report_is_read_and_written_again_without_loss() {
    let run: Run = serde_json::from_str(RELEASED_REPORT).unwrap();
    assert_eq!(run.conclusion, Conclusion::NotConformant);
    assert_eq!(Conclusion::of(&run.results, &run.stale, run.strict), run.conclusion);

    let written = serde_json::to_value(&run).unwrap();
    assert_keeps(&serde_json::from_str(RELEASED_REPORT).unwrap(), &written, "report");
    let read_again: Run = serde_json::from_value(written.clone()).unwrap();
    assert_eq!(serde_json::to_value(read_again).unwrap(), written);
}
