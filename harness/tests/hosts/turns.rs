//! The course of turns and sessions: when events fire, what is carried over, async hooks and trust.

use respire_conform::host::Assume;
use respire_conform::model::{Delivery, Ending, Event, Observed, Source};
use respire_conform::scenario::{Action, Start};
use serde_json::{Value, json};

use crate::support::data::json;
use crate::support::emulation::plugin::{Plugin, handler, merged};
use crate::support::emulation::rig::{Rig, runs, texts};

const BLOCK_ONCE: &str = r#"grep -q '"stop_hook_active":true' || { echo 'a<b' >&2; exit 2; }"#;

fn events(observed: &Observed) -> Vec<Event> {
    observed.hooks.iter().flatten().map(|run| run.event).collect()
}

fn context(event: Event, text: &str) -> Value {
    handler(&format!("echo '{}'", json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})))
}

fn in_background(handler: Value) -> Value {
    merged(handler, &json!({"async": true}))
}

#[test]
fn session_start_fires_once_at_each_hosts_time() {
    use Event::{Prompt, Start, Stop};
    let cases: [(&str, &[Event], &[Event]); 4] = [
        ("kimi", &[Start], &[Prompt, Stop]),
        ("minimax", &[], &[Start, Prompt, Stop]),
        ("codex", &[], &[Start, Prompt, Stop]),
        ("workbuddy", &[], &[Prompt, Start, Stop]),
    ];
    for (host, opening, first_turn) in cases {
        let mut rig = Rig::new(Plugin::new(host, &Event::ALL.map(|event| (event, handler("true")))));
        let fired = [rig.act(&Action::Open), rig.say("one"), rig.say("two")].map(|observed| events(&observed));
        assert_eq!(fired, [opening, first_turn, &[Prompt, Stop]], "{host}");
    }
}

#[test]
fn kimi_hides_plugin_commands_from_the_prompt_hook() {
    let plugin = |host| Plugin::new(host, &[(Event::Prompt, handler("true")), (Event::Stop, handler("true"))]);
    let mut kimi =
        Rig::new(plugin("kimi").file("commands/recall.md", "Recall.").with(&json!({"commands": "./commands"})));
    let mut minimax = Rig::new(plugin("minimax"));
    for (text, heard) in [
        ("/skill:probe:notes x", true),
        ("/probe:recall x", false),
        ("/probe:other x", true),
        ("use /probe:recall", true),
    ] {
        let observed = kimi.say(text);
        assert_eq!(
            (runs(&observed, Event::Prompt).len(), runs(&observed, Event::Stop).len()),
            (heard.into(), 1),
            "{text}"
        );
        assert_eq!(events(&minimax.say(text)), [Event::Prompt, Event::Stop]);
    }
}

#[test]
fn kimi_runs_a_command_once_whatever_matchers_select_it() {
    let hook = |matcher| (Event::Start, merged(handler("true"), &json!({"matcher": matcher})));
    let mut rig = Rig::new(Plugin::new("kimi", &[hook("resume"), hook("startup"), hook("start")]));
    assert_eq!(events(&rig.say("hi")), [Event::Start]);
}

#[test]
fn a_blocked_first_prompt_costs_the_start_context_on_minimax_but_not_on_kimi() {
    let start = r#"echo '{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"RULES"}}'"#;
    let hooks = [(Event::Start, handler(start)), (Event::Prompt, handler("grep -q next || exit 2"))];
    for (host, later) in [("kimi", vec!["RULES"]), ("minimax", vec![])] {
        let mut rig = Rig::new(Plugin::new(host, &hooks));
        rig.say("secret");
        assert_eq!(texts(&rig.say("next")), later, "{host}");
    }
}

#[test]
fn the_model_is_not_told_later_why_a_prompt_was_blocked() {
    for host in ["kimi", "minimax"] {
        let mut rig =
            Rig::new(Plugin::new(host, &[(Event::Prompt, handler("grep -q next || { echo WHY >&2; exit 2; }"))]));
        assert_eq!(rig.say("secret").prompt, Some(Delivery::Blocked("WHY".into())));
        assert!(texts(&rig.say("next")).is_empty(), "{host}");
    }
}

#[test]
fn of_several_reasons_the_model_gets_the_first_or_all() {
    let hooks = ["one", "two"].map(|reason| (Event::Stop, handler(&BLOCK_ONCE.replace("a<b", reason))));
    for (host, count) in [("kimi", 1), ("zcode", 2), ("qoder", 2), ("codex", 2)] {
        let observed = Rig::new(Plugin::new(host, &hooks)).say("hi");
        assert_eq!((texts(&observed), observed.continuations), (["one", "two"][..count].to_vec(), 1), "{host}");
    }
}

#[test]
fn workbuddy_fires_the_reminder_as_a_prompt_and_carries_its_context_over() {
    let recall = handler("if grep -q 'Stop hook feedback'; then printf stale; else printf fresh; fi");
    let mut rig = Rig::new(Plugin::new("workbuddy", &[(Event::Prompt, recall), (Event::Stop, handler(BLOCK_ONCE))]));
    let first = rig.say("one");
    assert_eq!(events(&first), [Event::Prompt, Event::Stop, Event::Prompt, Event::Stop]);
    assert_eq!(
        json(&runs(&first, Event::Prompt)[1].payload)["prompt"],
        format!("Stop hook feedback:[{BLOCK_ONCE}]: a<b")
    );
    assert_eq!(texts(&first), ["fresh", "a<b"]);
    let second = rig.say("two");
    assert_eq!((texts(&second), second.seen[0].source), (vec!["stale", "fresh", "a<b"], Source::Late));
}

#[test]
fn workbuddys_last_structured_context_hides_the_rest() {
    let hooks = [context(Event::Prompt, "first"), context(Event::Prompt, "last"), handler("echo plain")]
        .map(|hook| (Event::Prompt, hook));
    assert_eq!(texts(&Rig::new(Plugin::new("workbuddy", &hooks)).say("hi")), ["last"]);
}

#[test]
fn codex_escapes_the_reminder() {
    let observed = Rig::new(Plugin::new("codex", &[(Event::Stop, handler(BLOCK_ONCE))])).say("hi");
    assert!(observed.seen[0].framed.ends_with(">a&lt;b</hook_prompt>"));
}

#[test]
fn zcode_can_deny_a_tool_when_its_hook_fails() {
    let hook = merged(handler("exit 1"), &json!({"onError": "deny"}));
    let observed = Rig::new(Plugin::new("zcode", &[(Event::Tool, hook)])).say_and_run("hi", "ls");
    assert!(matches!(observed.tool, Some(Delivery::Blocked(_))));
}

#[test]
fn async_context_comes_late_or_never() {
    for (host, at_once, later) in [("codex", 0, 1), ("qoder", 0, 1), ("zcode", 0, 0), ("workbuddy", 1, 1)] {
        let plugin = || Plugin::new(host, &[(Event::Prompt, in_background(context(Event::Prompt, "TEXT")))]);
        let mut rig = Rig::new(plugin());
        assert_eq!([rig.say("one").seen.len(), rig.say("two").seen.len()], [at_once, later], "{host}");
        assert_eq!(Rig::new(plugin()).say_and_run("one", "ls").seen.len(), later, "{host}, after a tool result");
    }
    for (assumption, count) in [(Assume::Worst, 0), (Assume::Best, 1)] {
        for (host, wanted) in [("qoder", (count, 1)), ("codex", (1, 0))] {
            let mut rig =
                Rig::under(assumption, Plugin::new(host, &[(Event::Prompt, in_background(handler("echo plain")))]));
            assert_eq!((rig.say_and_run("one", "ls").seen.len(), rig.unknowns().len()), wanted, "{host}");
        }
    }
}

#[test]
fn an_async_hook_runs_to_its_end_and_cannot_block() {
    let block = in_background(handler(r#"echo '{"decision":"block","reason":"R"}'"#));
    for host in ["codex", "qoder", "zcode"] {
        let mut rig = Rig::new(Plugin::new(host, &[(Event::Prompt, block.clone()), (Event::Stop, block.clone())]));
        let observed = rig.say("one");
        assert_eq!((&observed.prompt, observed.continuations), (&Some(Delivery::Delivered), 0), "{host}");
        assert!(
            matches!(runs(&observed, Event::Stop)[..], [run] if !run.awaited && run.output.stdout.contains("block")),
            "{host}"
        );
        assert!(rig.say("two").seen.is_empty(), "{host}");
    }
}

#[test]
fn codex_trusts_the_content_of_the_plugins_folder() {
    // Whether the next process runs the hooks.
    let cases = [
        (r#"echo x > "$PLUGIN_DATA/hook.log""#, true),
        ("echo x > hooks/hook.log", false),
        ("echo x > hooks/hook.log; rm hooks/hook.log", true),
        ("echo x >> icon.png", false),
        ("rm icon.png", false),
        ("touch -t 200001010000 icon.png", true),
        ("mkdir __pycache__; echo x > __pycache__/a.txt; echo x > hooks/a.pyc", true),
        ("echo x > hooks/a.pyo", false),
        ("chmod +x icon.png", true),
        ("ln -s icon.png link", false),
        ("mkdir empty", false),
    ];
    for (change, trusted) in cases {
        let hook = handler(&format!(r#"cd "$PLUGIN_ROOT" || exit; {change}"#));
        let mut rig = Rig::new(Plugin::new("codex", &[(Event::Stop, hook)]));
        rig.say("one");
        rig.reopen(Start::Startup);
        let observed = rig.say("two");
        assert_eq!((observed.distrust.is_none(), !events(&observed).is_empty()), (trusted, trusted), "{change}");
    }
}

#[test]
fn an_if_narrows_a_tool_hook_to_some_commands() {
    let calls = [("rsrs remember x", 1), ("cd a && rsrs show 1", 1), ("ls", 0), ("echo rsrs show", 0)];
    for host in ["qoder", "workbuddy"] {
        for rule in ["Bash(rsrs *)", "Bash(rsrs:*)"] {
            let guard = merged(handler("exit 2"), &json!({"if": rule}));
            let mut rig = Rig::new(Plugin::new(host, &[(Event::Tool, guard)]));
            for (command, count) in calls {
                assert_eq!(runs(&rig.say_and_run("hi", command), Event::Tool).len(), count, "{host} {rule} {command}");
            }
        }
    }
}

#[test]
fn qoder_runs_equal_commands_once_and_no_start_hook_with_an_if() {
    let conditional = merged(handler("true"), &json!({"if": "Bash"}));
    let hooks =
        [(Event::Start, conditional.clone()), (Event::Prompt, conditional.clone()), (Event::Prompt, conditional)];
    assert_eq!(events(&Rig::new(Plugin::new("qoder", &hooks)).say("hi")), [Event::Prompt]);
}

#[test]
fn a_workbuddy_hook_that_detaches_has_the_time_that_it_asks_for() {
    let command = r#"echo '{"async":true,"asyncTimeout":20000}'; sleep 2.5; exit 0"#;
    let hook = json!({"command": command, "timeout": 2});
    let observed = Rig::new(Plugin::new("workbuddy", &[(Event::Stop, hook)])).say("hi");
    let run = runs(&observed, Event::Stop)[0];
    assert_eq!((&run.output.ending, run.awaited, run.limit_ms), (&Ending::Exit(0), false, 20_000));
}

#[test]
fn workbuddy_blocks_the_prompt_when_a_hooks_shell_is_missing() {
    let hook = merged(handler("true"), &json!({"shell": "powershell"}));
    let mut rig = Rig::new(Plugin::new("workbuddy", &[(Event::Prompt, hook)]));
    let mut without_pwsh = rig.sandbox.env();
    without_pwsh.insert("PATH".to_owned(), rig.installed.tmp.display().to_string());
    rig.reopen_with(Start::Startup, without_pwsh);
    assert!(matches!(rig.say("hi").prompt, Some(Delivery::Blocked(why)) if why.contains("pwsh")));
}
