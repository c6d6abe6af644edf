//! How hosts connect to hooks, and in which order they run them.

use respire_conform::model::{Ending, Event};
use serde_json::json;

use crate::support::emulation::plugin::{Plugin, handler, merged};
use crate::support::emulation::rig::{Rig, play_prompt_hook, runs, texts};

#[test]
fn stdin_is_a_socket_on_kimi_and_minimax() {
    for (host, kind) in [("kimi", "-S"), ("minimax", "-S"), ("codex", "-p")] {
        assert_eq!(
            play_prompt_hook(host, &format!("test {kind} /dev/fd/0"), 10).1.output.ending,
            Ending::Exit(0),
            "{host}"
        );
    }
}

#[test]
fn a_hook_need_not_read_a_large_payload() {
    let mut rig = Rig::new(Plugin::new("kimi", &[(Event::Prompt, handler("echo TEXT"))]));
    assert_eq!(texts(&rig.say(&"x".repeat(1 << 20))), ["TEXT"]);
}

#[test]
fn hooks_of_one_event_run_together_and_count_in_declaration_order() {
    let waits = handler(r#"until test -e "$TMPDIR/second"; do sleep 0.01; done; echo first"#);
    for host in ["kimi", "minimax", "qoder", "workbuddy", "codex"] {
        let hooks =
            [(Event::Prompt, waits.clone()), (Event::Prompt, handler(r#"echo second; touch "$TMPDIR/second""#))];
        let observed = Rig::new(Plugin::new(host, &hooks)).say("hi");
        assert_eq!(texts(&observed).iter().map(|text| text.trim()).collect::<Vec<_>>(), ["first", "second"], "{host}");
    }
}

#[test]
fn zcode_and_a_sequential_qoder_group_run_hooks_in_turn_even_past_a_block() {
    for host in ["zcode", "qoder"] {
        let first = merged(handler(r#"sleep 0.2; touch "$TMPDIR/first"; exit 2"#), &json!({"sequential": true}));
        let hooks = [(Event::Prompt, first), (Event::Prompt, handler(r#"test -e "$TMPDIR/first""#))];
        assert_eq!(
            runs(&Rig::new(Plugin::new(host, &hooks)).say("hi"), Event::Prompt)[1].output.ending,
            Ending::Exit(0),
            "{host}"
        );
    }
}
