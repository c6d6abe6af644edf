//! How much hosts take from a hook, and how often they let it continue a turn.

use respire_conform::host::Assume;
use respire_conform::model::Event;
use serde_json::json;

use crate::support::emulation::plugin::{Plugin, handler, merged};
use crate::support::emulation::probe::Probe;
use crate::support::emulation::rig::{Rig, runs, texts};

fn context(event: Event, text: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}).to_string()
}

fn letters(count: usize) -> String {
    format!("head -c {count} /dev/zero | tr '\\0' x")
}

#[test]
fn context_is_cut_at_each_hosts_limit() {
    let cases = [
        ("zcode", Event::Prompt, true, 24_000, 24_000),
        ("zcode", Event::Prompt, true, 24_001, 24_000),
        ("qoder", Event::Prompt, false, 10_000, 10_000),
        ("qoder", Event::Prompt, false, 10_001, 10_000),
        ("qoder", Event::Start, false, 10_001, 10_000),
        ("qoder", Event::Prompt, true, 10_001, 10_000),
        ("qoder", Event::Start, true, 10_001, 10_001),
        ("workbuddy", Event::Prompt, false, 60_000, 60_000),
        ("codex", Event::Prompt, false, 9903, 9903),
    ];
    for case @ (host, event, as_json, printed, kept) in cases {
        let text = "x".repeat(printed);
        let played =
            Probe::printing(host, event, if as_json { context(event, &text) } else { text }).play(Assume::Worst);
        assert_eq!(
            (played.text().unwrap().len(), played.misread().is_some(), played.in_doubt),
            (kept, kept < printed, false),
            "{case:?}"
        );
    }
    let reason = json!({"decision": "block", "reason": "x".repeat(24_001)});
    assert_eq!(Probe::printing("zcode", Event::Stop, reason).play(Assume::Worst).text().unwrap().len(), 24_000);
    let long_error = Probe { stderr: "x".repeat(4001), exit: Some(2), ..Probe::printing("zcode", Event::Stop, "") };
    assert_eq!(long_error.play(Assume::Worst).text().unwrap().len(), 4000);
}

#[test]
fn unknown_limits_are_doubts() {
    for (host, stdout) in [("zcode", context(Event::Prompt, &"x".repeat(32_768))), ("dim", "x".repeat(9000))] {
        let [worst, best] = [Assume::Worst, Assume::Best]
            .map(|assumption| Probe::printing(host, Event::Prompt, &stdout).play(assumption));
        assert!(worst.in_doubt && worst.text().map(str::len) < best.text().map(str::len), "{host}");
    }
}

#[test]
fn codex_counts_four_bytes_a_token_and_keeps_head_and_tail() {
    let cut = |command: &str, limit: Option<u64>| {
        let hook = merged(handler(command), &json!({"additionalContextLimit": limit}));
        let observed = Rig::new(Plugin::new("codex", &[(Event::Prompt, hook)])).say("hi");
        let text = texts(&observed)[0];
        text.starts_with("Warning: truncated output (original token count: ") && text.contains(" tokens truncated…")
    };
    assert!(cut(&letters(10_103), None));
    assert!(cut(&format!("echo {}", "记".repeat(3400)), None));
    assert!(cut(&letters(8103), Some(2000)));
    assert!(!cut(&letters(7903), Some(2000)));
}

#[test]
fn minimax_limits_stderr_the_joined_context_and_the_payload() {
    let noisy = Probe { stderr: "x".repeat(65_537), ..Probe::printing("minimax", Event::Prompt, "TEXT") };
    assert_eq!(noisy.play(Assume::Worst).effect(), "none");
    let hook = (Event::Prompt, handler(&letters(40_000)));
    let mut rig = Rig::new(Plugin::new("minimax", &[hook.clone(), hook.clone()]));
    assert_eq!(texts(&rig.say("hi")).join("\n").len(), 65_536);
    assert!(runs(&rig.say(&"x".repeat(1 << 20)), Event::Prompt).is_empty());
    let claude = Plugin::new("minimax", &[hook, (Event::Prompt, handler("echo '{broken'"))])
        .manifest_at(".claude-plugin/plugin.json");
    let observed = Rig::new(claude).say("hi");
    let [long, broken] = texts(&observed)[..] else { panic!("{observed:?}") };
    assert_eq!((long.len(), broken), (10_000, "{broken"));
    assert!(long.contains("x\n... hook output truncated ...\nx") && long.ends_with("-additional-context.txt"));
}

#[test]
fn continuations_are_capped_anew_in_each_turn() {
    // A host without a cap is stopped by the harness after ten.
    for (host, cap) in
        [("kimi", 1), ("minimax", 8), ("zcode", 3), ("qoder", 10), ("workbuddy", 10), ("codex", 10), ("dim", 10)]
    {
        let mut rig = Rig::new(Plugin::new(host, &[(Event::Stop, handler("echo again >&2; exit 2"))]));
        assert_eq!([rig.say("one").continuations, rig.say("two").continuations], [cap; 2], "{host}");
    }
}

#[test]
fn a_hook_that_prints_without_end_is_stopped() {
    let observed = Rig::new(Plugin::new("kimi", &[(Event::Prompt, handler("yes"))])).say("hi");
    assert_eq!(runs(&observed, Event::Prompt)[0].output.ending, respire_conform::model::Ending::Flooded);
}
