//! The emulation reproduces every outcome that was recorded from a real host.

use std::path::Path;

use respire_conform::host::{self, Assume, Host};
use respire_conform::model::Event;
use respire_conform::play::real::live_host;
use respire_conform::verify::{self, Case, FILES};
use serde_json::Value;

use super::group;
use crate::support::data::recorded_lines;
use crate::support::emulation::probe::Probe;
use crate::{Tests, test};

pub fn add_tests(tests: &mut Tests) {
    for &host in host::ALL.iter() {
        let Some(live) = live_host(host) else { continue };
        let id = host.info().id;
        let cases = verify::cases(live);
        let lines = FILES.map(|file| recorded_lines(id, file)).concat();
        let is_complete = lines.len() == cases.len();
        tests.short.push(test(format!("recorded::{id}::has_every_case"), move || {
            assert!(is_complete, "record {id} again with verify-host");
        }));
        for (case, line) in cases.into_iter().zip(lines) {
            let waits = line["exit"] == "timeout" || case.name.starts_with("process/");
            let name = format!("recorded::{id}::{}", case.name);
            group(tests, waits).push(test(name, move || check_case(host, &case, &line)));
        }
    }

    // The harness's own drivers did not make these recordings, so they also show a mistake that the drivers share
    // with the emulation.
    for (host, count) in [("kimi", 96), ("minimax", 112)] {
        let lines = recorded_lines(host, "independent-outcomes.jsonl");
        assert_eq!(lines.len(), count, "the independent recording of {host}");
        for (index, line) in lines.into_iter().enumerate() {
            let name = format!("recorded::{host}::independent::line-{:03}", index + 1);
            group(tests, line["exit"] == "timeout").push(test(name, move || check_independent_case(host, &line)));
        }
    }
}

/// Returns the emulated outcome as a line of a recording, and whether it depends on something unknown about the host.
fn emulate(host: &'static dyn Host, case: &Case, assumption: Assume) -> (Value, bool) {
    let scratch = tempfile::tempdir_in("/tmp").unwrap();
    let sandbox = verify::sandbox_in(&scratch.path().canonicalize().unwrap(), "", Path::new("/usr/bin:/bin")).unwrap();
    let emulated = verify::emulate(host, case, assumption, &sandbox).unwrap();
    (verify::line_of(case, &emulated.turns), !emulated.unknowns.is_empty())
}

fn check_case(host: &'static dyn Host, case: &Case, recorded: &Value) {
    let (mut emulated, in_doubt) = emulate(host, case, Assume::Worst);
    if in_doubt && emulated != *recorded {
        emulated = emulate(host, case, Assume::Best).0;
    }
    assert_eq!(emulated, *recorded);
}

fn check_independent_case(host: &'static str, case: &Value) {
    // The recorded tool was not the shell. The emulation runs no tool.
    const TOOL_RESULT: &str = "     1→FILE_BODY\n";
    let text_of = |key: &str| case[key].as_str().map(verify::expand_runs);

    let event = Event::named(case["event"].as_str().unwrap()).unwrap();
    let stdout = text_of("stdout").unwrap();
    let stderr = text_of("stderr").unwrap();
    let played = Probe { host, event, stdout, stderr, exit: case["exit"].as_i64() }.play(Assume::Worst);

    let model_saw = text_of("model_saw").map(|text| text.replace(TOOL_RESULT, ""));
    assert_eq!(played.effect(), case["effect"], "{case}");
    assert_eq!(played.framed(), model_saw.as_deref(), "{case}");
    assert!(!played.in_doubt, "{case}");
    let prompt_lost = event.opens_turn() && matches!(played.effect(), "blocked" | "turn_ended");
    let stop_calls = case["stop_calls"].as_u64().unwrap_or((!prompt_lost).into());
    assert_eq!(played.stop_calls() as u64, stop_calls, "{case}");
    let continuations = case["continuations"].as_u64().unwrap_or(0);
    assert_eq!(u64::from(played.observed.continuations), continuations, "{case}");
}
