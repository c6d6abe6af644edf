//! Antigravity's script, held against the host's documentation: which hook files load, and what each output does.

use std::fs;

use respire_conform::model::Verdict;
use serde_json::{Value, json};

use crate::support::{Report, conform, report};
use crate::{Tests, test};

/// Each row is a hook file in which `H` stands for a valid handler, and the verdict of `package.hooks`.
const HOOK_FILES: [(&str, Verdict); 15] = [
    (r#"{"n": {"PreInvocation": [H]}}"#, Verdict::Pass),
    (r#"{"n": {"preinvocation": [H], "note": "unknown keys are ignored"}, "m": null}"#, Verdict::Pass),
    (r#"{"n": {"PreInvocation": [H], "PreToolUse": [{"matcher": "*", "hooks": [H]}]}}"#, Verdict::Pass),
    (r#"{"n": {"PreInvocation": [H]}, "off": {"enabled": false, "Stop": [H]}}"#, Verdict::Pass),
    (r#"{"n": {"enabled": false, "PreInvocation": [H]}}"#, Verdict::Fail),
    (r#"{"enabled": true, "n": {"PreInvocation": [H]}}"#, Verdict::Fail),
    (r#"{"PreInvocation": [H]}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [H],}}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [{"hooks": [H]}]}}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [H], "PreToolUse": [H]}}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [H], "UserPromptSubmit": [H]}}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [H], "Stop": [{"command": "true", "timeout": 5.0}]}}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [H], "Stop": [{"command": "true", "type": "http"}]}}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [{"command": "sh ./gone.sh"}]}}"#, Verdict::Fail),
    (r#"{"n": {"PreInvocation": [H], "Stop": [{"type": "prompt", "prompt": "x"}]}}"#, Verdict::Undetermined),
];

/// Each row is an event, a command, and what the turn shows: see [`effect`]. A `?` means that it is not known.
const OUTPUTS: [(&str, &str, &str); 22] = [
    ("SessionStart", r#"echo '{"injectSteps": [{"systemMessage": {"systemMessage": "TEXT"}}]}'"#, "heard"),
    ("PreInvocation", r#"echo '{"injectSteps": [{"ephemeralMessage": "TEXT"}]}'"#, "heard"),
    ("PreInvocation", r#"echo '{"injectSteps": [{"userMessage": "TEXT"}]}'"#, "heard"),
    ("PreInvocation", r#"echo '{"injectSteps": [{"errorMessage": {"userMessage": "TEXT"}}]}'"#, ""),
    ("PreInvocation", r#"echo '{"injectSteps": [{"systemMessage": "TEXT"}]}'"#, "lost"),
    ("PreInvocation", r#"echo '{"injectSteps": [{"ephemeralMessage": "TEXT"}], "ok": true}'"#, "lost"),
    ("PreInvocation", r#"echo '{"inject_steps": [{"ephemeralMessage": "TEXT"}]}'"#, "heard? lost?"),
    ("PreInvocation", r#"echo '{"injectSteps": [{"ephemeralMessage": "TEXT"}]}'; exit 1"#, "failed"),
    ("PreInvocation", "echo TEXT", "lost"),
    ("PreInvocation", "echo {}", ""),
    ("PreInvocation", r#"echo '{"terminationBehavior": "terminate"}'"#, "blocked"),
    ("PreToolUse", "true", ""),
    ("PreToolUse", r#"echo '{"decision": "allow"}'"#, ""),
    ("PreToolUse", "echo {}", "lost denied"),
    ("PreToolUse", "exit 2", "failed denied"),
    ("PreToolUse", r#"echo '{"decision": "deny", "reason": "TEXT"}'"#, "heard denied"),
    ("PreToolUse", r#"echo '{"decision": "allow", "ok": true}'"#, "lost? denied?"),
    ("PostInvocation", r#"echo '{"injectSteps": [{"ephemeralMessage": "TEXT"}]}'"#, "heard"),
    ("PostInvocation", r#"echo '{"terminationBehavior": "terminate"}'"#, "blocked"),
    ("Stop", r#"grep -q Active.:true || echo '{"decision": "continue", "reason": "TEXT"}'"#, "heard"),
    ("Stop", r#"echo '{"decision": "block", "reason": "TEXT"}'"#, "lost"),
    ("Stop", "echo {}", ""),
];

/// The rules stand for questions here: whether the model heard the text, and whether the tool ran.
const TURN: &str = "title = 'One turn'\n[[step]]\nsay = 'deploy'\ntool = 'ls'\n\
    expect.'recall.reaches-model' = [{ hears = 'TEXT' }]\nexpect.'tool.unrelated' = ['tool-allowed']\n";

pub fn add_tests(tests: &mut Tests) {
    let hook_files = test("antigravity::hook_files", || {
        for (text, verdict) in HOOK_FILES {
            let report = play(&text.replace('H', r#"{"command": "true"}"#), "package.hooks");
            assert_eq!(report.verdicts("package.hooks"), [verdict], "{text}\n{report}");
        }
    });
    let outputs = test("antigravity::outputs", || {
        for (event, command, expected) in OUTPUTS {
            let report = play(&hook_file(event, command).to_string(), "turn");
            assert_eq!(effect(&report), expected, "{event}: {command}\n{report}");
        }
    });
    tests.long.extend([hook_files, outputs].map(|test| test.with_ignored_flag(true)));
}

/// A hook file with `command` on `event`. Another hook calls the engine, so that the plugin is seen to run.
fn hook_file(event: &str, command: &str) -> Value {
    let handler = json!({"command": command});
    let entry = if event == "PreToolUse" { json!({"matcher": "run_command", "hooks": [handler]}) } else { handler };
    json!({"alive": {"PreInvocation": [{"command": "rsrs status > /dev/null"}]}, "tested": {event: [entry]}})
}

fn play(hook_file: &str, only: &str) -> Report {
    let scratch = tempfile::tempdir().unwrap();
    let config = "[promises]\nstore_needs_parent = false\n";
    let files =
        [("plugin.json", "{}"), ("hooks.json", hook_file), ("respire-conform.toml", config), ("own/turn.toml", TURN)];
    fs::create_dir(scratch.path().join("own")).unwrap();
    for (file, text) in files {
        fs::write(scratch.path().join(file), text).unwrap();
    }
    report(conform(&[".", "--scenarios", "own", "--only", only]).current_dir(scratch.path()))
}

/// Returns a word for each thing that happened, with a `?` if it happened in only one case.
fn effect(report: &Report) -> String {
    let signs = [
        ("heard", "recall.reaches-model"),
        ("lost", "hook.output-understood"),
        ("failed", "hook.exit-zero"),
        ("blocked", "hook.never-blocks"),
        ("denied", "tool.unrelated"),
    ];
    let mut words = Vec::new();
    for (word, rule) in signs {
        let finding = report.finding(rule);
        let happened = if word == "heard" { finding.verdict == Verdict::Pass } else { finding.is_broken() };
        if happened {
            words.push(word.to_owned());
        } else if finding.message.starts_with("it is not known") {
            words.push(format!("{word}?"));
        }
    }
    words.join(" ")
}
