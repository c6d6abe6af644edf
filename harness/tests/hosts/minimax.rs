//! MiniMax's rules for its three layouts, which come from its source.

use respire_conform::model::{Delivery, Event};
use serde_json::{Value, json};

use crate::support::data::{json, rows};
use crate::support::emulation::plugin::{Plugin, handler, merged};
use crate::support::emulation::rig::{Rig, runs, texts};

/// Returns the plugin in MiniMax's own layout, and in those of Claude and Codex.
fn in_each_layout(hooks: &[(Event, Value)]) -> [Plugin; 3] {
    [".minimax-plugin", ".claude-plugin", ".codex-plugin"]
        .map(|folder| Plugin::new("minimax", hooks).manifest_at(&format!("{folder}/plugin.json")))
}

#[test]
fn the_layout_decides_which_tool_hooks_run() {
    let table = r#"
        {"matcher":"bash"}             | 1 0 0
        {"matcher":"Bash"}             | 0 1 1
        {"matcher":"Read, Bash, bash"} | 1 1 0
        {"matcher":""}                 | 0 1 1
        {"matcher":"^.ash$"}           | 1 1 1
        {"matcher":"(.ash)+"}          | 0 0 0
        {"matcher":"(?!x)ash"}         | 0 0 0
        {"if":"Bash(git *)"}           | 0 1 0
        {"if":"Bash(git:*)"}           | 0 1 0
        {"if":"Bash(rm *)"}            | 0 0 0
        {"if":"Bash"}                  | 0 0 0
        {"args":[]}                    | 0 1 0
        {"shell":"bash"}               | 0 1 0
        {"additionalContextLimit":-1}  | 1 1 0"#;
    for row in rows(table) {
        let hooks = [(Event::Prompt, handler("true")), (Event::Tool, merged(handler("true"), &json(row[0])))];
        let counts = in_each_layout(&hooks).map(|plugin| {
            runs(&Rig::new(plugin).say_and_run("hi", "cd a && A=1 git log"), Event::Tool).len().to_string()
        });
        assert_eq!(counts.join(" "), row[1], "{row:?}");
    }
}

#[test]
fn the_layout_decides_which_output_gives_context() {
    let context = r#"{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"C"}}"#;
    let with_title = context.replace("\"C\"", r#""C","sessionTitle":"T""#);
    let cases = [
        ("echo '[note] C'".to_owned(), [1, 1, 0]),
        (format!("echo '{context}'; exit 1"), [1, 1, 0]),
        (format!("echo '{context}'; kill -9 $$"), [1, 1, 0]),
        (format!("echo '{with_title}'"), [0, 1, 0]),
    ];
    for (command, expected) in cases {
        let plugins = in_each_layout(&[(Event::Prompt, handler(&command))]);
        assert_eq!(plugins.map(|plugin| texts(&Rig::new(plugin).say("hi")).len()), expected, "{command}");
    }
}

#[test]
fn the_last_reason_denies_a_tool_except_in_the_codex_layout() {
    let hooks = ["one", "two"].map(|reason| (Event::Tool, handler(&format!("echo {reason} >&2; exit 2"))));
    let denials = in_each_layout(&hooks).map(|plugin| Rig::new(plugin).say_and_run("hi", "ls").tool);
    assert_eq!(denials, ["two", "two", "one"].map(|reason| Some(Delivery::Blocked(reason.to_owned()))));
}

#[test]
fn one_stop_hook_that_halts_overrules_the_others() {
    let hooks = ["exit 2", r#"echo '{"continue":false}'"#].map(|command| (Event::Stop, handler(command)));
    assert_eq!(Rig::new(Plugin::new("minimax", &hooks)).say("hi").continuations, 0);
}

#[test]
fn a_blank_context_continues_the_turn_and_says_nothing() {
    let blank = r#"echo '{"hookSpecificOutput":{"hookEventName":"Stop","additionalContext":" "}}'"#;
    let observed = Rig::new(Plugin::new("minimax", &[(Event::Stop, handler(blank))])).say("hi");
    assert_eq!((observed.continuations, texts(&observed).len()), (8, 0));
}

#[test]
fn a_broken_part_costs_the_whole_plugin() {
    let table = r#"
        {"displayName":""}                                | refused
        {"darkIcon":"missing.png"}                        | refused
        {"exampleQueries":[" "]}                          | refused
        {"hooks":["hooks/hooks.json","hooks/hooks.json"]} | refused
        {"agents":["agents/missing.md"]}                  | refused
        {"agents":["agents/helper.md"]}                   | refused ? 1"#;
    for row in rows(table) {
        let plugin = Plugin::simple("minimax").file("agents/helper.md", "").with(&json(row[0]));
        assert_eq!(plugin.verdict(), row[1], "{row:?}");
    }
    let claude = |keys| Plugin::simple("minimax").with(&keys).manifest_at(".claude-plugin/plugin.json");
    assert_eq!(claude(json!({"skills": "./missing"})).verdict(), "refused");
    assert_eq!(claude(json!({})).file("skills/notes/SKILL.md", "no front matter").verdict(), "refused");
    assert_eq!(claude(json!({})).file(".mcp.json", "{").verdict(), "refused");
}
