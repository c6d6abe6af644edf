//! The Hermes driver makes the calls that the real host made, in its order and with its arguments.

use serde_json::{Value, json};

use super::driver::{fields, play};
use crate::support::data::recorded_lines;

/// Recorded, and not played: the model never calls the provider's own tool, and no provider's hook is seen at exit.
const UNPLAYED: [&str; 2] = ["handle_tool_call", "hook:on_session_finalize"];
const PROBE: &str = r#"
import time
from agent.memory_provider import MemoryProvider

class Probe(MemoryProvider):
    name, turn = "probe", 0
    def is_available(self): return True
    def get_tool_schemas(self): return []
    def initialize(self, session_id, **kwargs): FAULT
    def system_prompt_block(self): FAULT; return "PROBE_SYSTEM"
    def on_turn_start(self, turn, text): FAULT; self.turn = turn
    def prefetch(self, text, *, session_id): FAULT; DELAY; return f"PROBE_PREFETCH_{self.turn}"
    def sync_turn(self, user, answer, *, session_id, messages): FAULT
    def queue_prefetch(self, text, *, session_id): FAULT
    def on_session_end(self, messages): FAULT
    def shutdown(self): FAULT

def register(ctx):
    ctx.register_memory_provider(Probe())
    for name in ("on_session_start", "post_tool_call", "post_llm_call", "on_session_end"):
        ctx.register_hook(name, lambda **kwargs: None)
    ctx.register_hook("pre_llm_call", lambda **kwargs: {"context": "PROBE_HOOK_CTX"})
    ctx.register_hook("pre_tool_call", lambda **kwargs: {"action": "block", "message": "PROBE_BLOCK"})
"#;
const TWO_TURNS: [(&str, Option<&str>); 2] = [("first question", None), ("second question", Some("echo hi"))];

fn probe(later: bool, fault: &str, delay: &str, turns: &[(&str, Option<&str>)]) -> Vec<Value> {
    let source = PROBE.replace("FAULT", fault).replace("DELAY", delay);
    play("hermes.py", &[("__init__.py", &source)], json!({"later": later}), turns)
}

fn recording(name: &str) -> Vec<Value> {
    recorded_lines("hermes", &format!("{name}.jsonl"))
}

fn callbacks(recording: &[Value], with_hooks: bool) -> Vec<&Value> {
    let played = |line: &&Value| {
        line["name"]
            .as_str()
            .is_some_and(|name| !UNPLAYED.contains(&name) && (with_hooks || !name.starts_with("hook:")))
            && line["kwargs"]["tool_name"] != "probe_tool"
    };
    recording.iter().filter(played).collect()
}

fn names(callbacks: &[&Value]) -> Vec<String> {
    callbacks.iter().map(|line| line["name"].as_str().unwrap().replace(['(', ')'], "").replace(':', " ")).collect()
}

#[test]
fn two_turns_are_played_as_recorded() {
    let recording = recording("two-turns");
    let reports = probe(false, "pass", "pass", &TWO_TURNS);
    let recorded = callbacks(&recording, false);
    assert_eq!(fields(&reports, "begin", "name"), names(&recorded));
    let keywords = |call: &Value| call["kwargs"].as_object().map(|all| all.keys().cloned().collect::<Vec<_>>());
    for (payload, real) in fields(&reports, "begin", "payload").iter().zip(&recorded).skip(2) {
        let played: Value = serde_json::from_str(payload).unwrap();
        assert_eq!(keywords(&played), keywords(real), "{real}");
        assert_eq!(played["args"].as_array().map(Vec::len), real["args"].as_array().map(Vec::len), "{real}");
        if real["name"] == "prefetch" || real["name"] == "on_turn_start" {
            assert_eq!((&played["args"], &played["kwargs"]), (&real["args"], &real["kwargs"]));
        }
    }
    assert_eq!(fields(&reports, "seen", "text"), ["PROBE_SYSTEM", "PROBE_PREFETCH_1", "PROBE_PREFETCH_2"]);
    let request = recording.iter().find(|line| line["kind"] == "model_request").unwrap();
    let framed = fields(&reports, "seen", "framed")[1].replace('…', "<HOST_TEXT>");
    assert_eq!(request["messages"][1]["content"], format!("first question\n\n{framed}\n\nPROBE_HOOK_CTX"));
}

#[test]
fn a_later_host_fires_a_providers_hooks_where_an_ordinary_plugins_were_recorded() {
    let reports = probe(true, "pass", "pass", &TWO_TURNS);
    assert_eq!(fields(&reports, "begin", "name"), names(&callbacks(&recording("two-turns"), true)));
    assert_eq!(fields(&reports, "tool", "denied"), ["PROBE_BLOCK"]);
    assert!(fields(&reports, "seen", "text").contains(&"PROBE_HOOK_CTX"));
}

#[test]
fn a_later_host_keeps_a_slash_prompt_from_prefetch() {
    let reports = probe(true, "pass", "pass", &[("/usr/bin is slow", None)]);
    assert!(!fields(&reports, "begin", "name").contains(&"prefetch"));
    assert_eq!(fields(&reports, "withheld", "why").len(), 1);
}

#[test]
fn a_throw_stops_no_later_call() {
    let recording = recording("throws");
    let reports = probe(false, "raise RuntimeError()", "pass", &TWO_TURNS[1..]);
    let recorded = callbacks(&recording, false);
    assert_eq!(fields(&reports, "begin", "name"), names(&recorded));
    let endings: Vec<_> =
        recorded.iter().map(|call| if call["threw"] == true { "threw" } else { "returned" }).collect();
    assert_eq!(fields(&reports, "end", "ending"), endings);
    assert_eq!(fields(&reports, "asked", "is").len(), 1);
}

#[test]
fn a_stuck_prefetch_is_dropped_and_not_called_again() {
    let turns = ["first question", "ok", "#nomem hello"].map(|prompt| (prompt, None));
    let recording = recording("prefetch-hang");
    let reports = probe(false, "pass", "time.sleep(600)", &turns);
    let mut recorded = names(&callbacks(&recording, false));
    // The second line for `prefetch` is its late return.
    recorded.remove(recorded.iter().rposition(|name| name == "prefetch").unwrap());
    assert_eq!(fields(&reports, "begin", "name"), recorded);
    assert!(reports.iter().any(|report| report["name"] == "prefetch" && report["limit_ms"] == 8000));
    assert_eq!(fields(&reports, "seen", "text"), ["PROBE_SYSTEM"]);
}
