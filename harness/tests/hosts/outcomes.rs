//! Every outcome recorded from the real Kimi and MiniMax, played again.

use respire_conform::host::{Event, Reading};
use serde_json::Value;

use crate::cases::{json, recording, replace_all, run_each};
use crate::probe::Probe;

/// What the recorded tool call returned; the emulation runs no tool.
const TOOL_RESULT: &str = "     1→FILE_BODY\n";

fn expanded(text: &Value) -> Option<String> {
    Some(replace_all(text.as_str()?, r"<x\*\d+>", |run| "x".repeat(run[3..run.len() - 1].parse().unwrap())))
}

#[test]
fn every_recorded_outcome_is_reproduced() {
    let mut cases = Vec::new();
    for (host, count) in [("kimi", 96), ("minimax", 112)] {
        let lines = recording(host, "outcomes.jsonl");
        assert_eq!(lines.lines().count(), count);
        cases.extend(lines.lines().map(|line| (host, json(line))));
    }
    run_each(
        &cases,
        |(_, case)| case["exit"] == "timeout",
        |(host, case)| {
            let event = Event::named(case["event"].as_str().unwrap()).unwrap();
            let (stdout, stderr) = (expanded(&case["stdout"]).unwrap(), expanded(&case["stderr"]).unwrap());
            let played = Probe { host, event, stdout, stderr, exit: case["exit"].as_i64() }.play(Reading::Harsh);
            let model_saw = expanded(&case["model_saw"]).map(|text| text.replace(TOOL_RESULT, ""));
            assert_eq!(played.effect(), case["effect"], "{host} {case}");
            assert_eq!(played.framed(), model_saw.as_deref(), "{host} {case}");
            assert!(!played.in_doubt, "{host} {case}");
            let prompt_lost = event.opens_turn() && matches!(played.effect(), "blocked" | "turn_ended");
            assert_eq!(
                played.stop_calls() as u64,
                case["stop_calls"].as_u64().unwrap_or((!prompt_lost).into()),
                "{host} {case}"
            );
            assert_eq!(
                u64::from(played.observed.continuations),
                case["continuations"].as_u64().unwrap_or(0),
                "{host} {case}"
            );
        },
    );
}
