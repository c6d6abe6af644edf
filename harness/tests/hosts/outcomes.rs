//! Every outcome recorded from a real host, played again through the emulation.

use std::path::Path;

use respire_conform::host::{self, Assume};
use respire_conform::model::Event;
use respire_conform::verify::{self, FILES, TurnResult};
use serde_json::Value;

use crate::cases::{json, recording, run_each};
use crate::probe::Question;

#[test]
fn every_recorded_outcome_is_reproduced() {
    let mut recorded = Vec::new();
    for (host, live) in
        host::ALL.iter().filter_map(|host| Some((*host, respire_conform::play::real::live_host(*host)?)))
    {
        let (cases, text) = (verify::cases(live), FILES.map(|file| recording(host.info().id, file)).concat());
        assert_eq!(text.lines().count(), cases.len(), "record {} again with verify-host", host.info().id);
        recorded.extend(cases.into_iter().zip(text.lines().map(json)).map(|(case, line)| (host, case, line)));
    }
    run_each(
        &recorded,
        |(_, case, line)| line["exit"] == "timeout" || case.name.starts_with("process/"),
        |(host, case, line)| {
            let under = |assumption| -> (Value, bool) {
                let scratch = tempfile::tempdir_in("/tmp").unwrap();
                let sandbox =
                    verify::sandbox_in(&scratch.path().canonicalize().unwrap(), "", Path::new("/usr/bin:/bin"));
                let emulated = verify::emulate(*host, case, assumption, &sandbox.unwrap()).unwrap();
                (verify::line_of(case, &emulated.turns), !emulated.unknowns.is_empty())
            };
            let emulated = match under(Assume::Worst) {
                (harsh, true) if harsh != *line => under(Assume::Best).0,
                (harsh, _) => harsh,
            };
            assert_eq!(emulated, *line, "{} {}", host.info().id, case.name);
        },
    );
}

/// These do not come from the harness's own drivers, so they also show a mistake that those share with the emulation.
#[test]
fn every_independently_recorded_outcome_is_reproduced() {
    // Their tool was not the shell. The emulation runs no tool, and Kimi times only the shell.
    const TOOL_RESULT: &str = "     1→FILE_BODY\n";
    const SHELL_TIME: &str = "Wall time: 0.000 seconds\n";
    let expanded = |text: &Value| text.as_str().map(verify::expand_runs);
    let mut cases = Vec::new();
    for (host, count) in [("kimi", 96), ("minimax", 112)] {
        let lines = recording(host, "independent-outcomes.jsonl");
        assert_eq!(lines.lines().count(), count);
        cases.extend(lines.lines().map(|line| (host, json(line))));
    }
    run_each(
        &cases,
        |(_, case)| case["exit"] == "timeout",
        |(host, case)| {
            let event = Event::named(case["event"].as_str().unwrap()).unwrap();
            let (stdout, stderr) = (expanded(&case["stdout"]).unwrap(), expanded(&case["stderr"]).unwrap());
            let played = Question { host, event, stdout, stderr, exit: case["exit"].as_i64() }.play(Assume::Worst);
            let model_saw = expanded(&case["model_saw"]).map(|text| text.replace(TOOL_RESULT, ""));
            assert_eq!(played.effect(), case["effect"], "{host} {case}");
            assert_eq!(played.framed().map(|text| text.replace(SHELL_TIME, "")), model_saw, "{host} {case}");
            assert!(!played.in_doubt, "{host} {case}");
            let prompt_lost = event.opens_turn() && matches!(played.effect(), "blocked" | "turn_ended");
            let stop_calls = case["stop_calls"].as_u64().unwrap_or((!prompt_lost).into());
            assert_eq!(played.stop_calls() as u64, stop_calls, "{host} {case}");
            let continuations = case["continuations"].as_u64().unwrap_or(0);
            assert_eq!(u64::from(played.observed.continuations), continuations, "{host} {case}");
        },
    );
}

#[test]
fn a_difference_is_shown_without_the_notes_that_agree() {
    let noting = |notes: &[&str]| TurnResult {
        notes: notes.iter().map(|note| note.to_string()).collect(),
        ..TurnResult::default()
    };
    assert_eq!(noting(&["Stop", "Stop", "a", "b"]).beyond(&noting(&["Stop", "b", "c"])), noting(&["Stop", "a"]));
}
