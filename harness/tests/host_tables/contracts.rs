//! Every cell of the interpretation tables of ZCode, Qoder, WorkBuddy and Dim, as their contracts give them.
//!
//! A row is a hook result and its effect on SessionStart, UserPromptSubmit, PreToolUse and Stop: `-` none, `ctx` the
//! text as context, `raw` all of stdout as context, `block` the prompt blocked or the tool denied, `go` the turn
//! continued, `end` the turn ended, `?` unknown, and `.` not tried on the real host and without a say in any verdict.

use respire_conform::host::Assume;
use respire_conform::model::Event;
use serde_json::json;

use super::group;
use crate::support::data::rows;
use crate::support::emulation::plugin::merged;
use crate::support::emulation::probe::{Played, Probe};
use crate::{Tests, test};

const ZCODE: &str = "
    empty              | -   | -     | -     | -
    plain              | -   | -     | -     | -
    context            | ctx | ctx   | ctx   | -
    top-context        | ctx | ctx   | ctx   | -
    snake-context      | ctx | ctx   | ctx   | -
    continue+context   | ctx | ctx   | ctx   | go
    other-event        | -   | -     | -     | -
    no-event           | -   | -     | -     | -
    block              | -   | block | block | go
    bare-block         | -   | block | block | -
    deny               | -   | -     | -     | -
    permission         | -   | -     | block | -
    halt               | -   | block | block | -
    context+unknown    | ctx | ctx   | ctx   | -
    block+unknown      | -   | block | block | go
    half-surrogate     | ctx | ctx   | ctx   | -
    broken             | -   | -     | -     | -
    exit-1-block       | -   | -     | -     | -
    timeout-block      | -   | -     | -     | -
    exit-2             | -   | block | block | go
    exit-2-stdout      | -   | block | block | go
    exit-2-silent      | -   | block | block | go";
const QODER: &str = "
    empty              | -   | -     | -     | -
    plain              | ctx | ctx   | -     | -
    bracket            | raw | raw   | -     | -
    context            | ctx | ctx   | ctx   | -
    bom+context        | ctx | ctx   | ctx   | -
    no-event           | -   | -     | block | -
    wrong-type         | -   | -     | block | -
    other-event        | ?   | ?     | ?     | ?
    top-context        | -   | -     | -     | -
    context+unknown    | ctx | ctx   | ctx   | -
    block+unknown      | -   | block | block | go
    deny               | -   | block | block | go
    block              | -   | block | block | go
    bare-block         | -   | block | block | go
    permission         | -   | -     | block | -
    halt               | -   | end   | ?     | -
    halt+block         | -   | .     | .     | -
    broken             | raw | raw   | block | -
    exit-1             | -   | -     | -     | -
    exit-2             | -   | block | block | go
    exit-2-silent      | -   | block | block | go
    timeout            | -   | -     | -     | -";
const WORKBUDDY: &str = "
    empty              | -   | -     | -     | -
    plain              | ctx | ctx   | -     | -
    bracket            | raw | raw   | -     | -
    context            | ctx | ctx   | -     | -
    other-event        | ctx | ctx   | -     | -
    no-event           | ctx | ctx   | -     | -
    top-context        | raw | raw   | -     | -
    system-message     | raw | raw   | -     | -
    only-unknown       | raw | raw   | -     | -
    suppressed         | -   | -     | -     | -
    detached           | raw | raw   | -     | -
    context+unknown    | ctx | ctx   | -     | -
    block+unknown      | raw | block | block | go
    block              | raw | block | block | go
    bare-block         | raw | block | block | -
    deny               | raw | raw   | -     | -
    permission         | raw | block | block | -
    permission+reason  | raw | block | block | go
    halt               | raw | end   | end   | -
    halt+block         | raw | end   | end   | go
    broken             | raw | raw   | -     | -
    exit-1             | ctx | ctx   | -     | -
    exit-1-block       | raw | raw   | -     | -
    exit-2-stdout      | ctx | block | block | go
    exit-2             | -   | block | block | go
    exit-2-silent      | -   | block | block | go
    timeout            | ctx | block | block | -";
const DIM: &str = "
    empty              | -   | -     | -     | -
    plain              | ctx | ctx   | ?     | -
    block              | ?   | ?     | ?     | go
    permission         | ?   | ?     | block | ?
    deny               | ?   | ?     | ?     | ?
    exit-2-both        | ?   | block | block | go
    context            | ?   | ?     | ?     | ?
    top-context        | ?   | ?     | ?     | ?
    halt               | ?   | ?     | ?     | ?
    block+unknown      | ?   | ?     | ?     | ?
    permission+reason  | ?   | ?     | ?     | ?
    broken             | ?   | ?     | ?     | ?
    exit-1             | ?   | ?     | ?     | .
    exit-1-block       | .   | .     | .     | ?
    timeout            | ?   | ?     | ?     | .
    timeout-block      | .   | .     | .     | ?";

/// The hook that has the named result. `TEXT` is the context or the reason.
fn probe(host: &'static str, event: Event, result: &str) -> Probe {
    let specific = |keys| json!({"hookSpecificOutput": merged(json!({"hookEventName": event}), &keys)});
    let context = specific(json!({"additionalContext": "TEXT"}));
    let permission = specific(json!({"permissionDecision": "deny", "permissionDecisionReason": "TEXT"}));
    let block = json!({"decision": "block", "reason": "TEXT"});
    let with = |base: &serde_json::Value, keys| merged(base.clone(), &keys).to_string();
    let stdout = match result {
        "empty" | "exit-2" | "exit-2-silent" => String::new(),
        "plain" | "exit-1" | "timeout" | "exit-2-stdout" | "exit-2-both" => "TEXT".into(),
        "bracket" => "[note] TEXT".into(),
        "broken" => r#"{"reason":"TEXT"#.into(),
        "context" => context.to_string(),
        "bom+context" => format!("\u{feff}{context}"),
        "half-surrogate" => r#"{"additionalContext":"TEXT","title":"\ud83d\ude00 \\ud83d \ud83d"}"#.into(),
        "context+unknown" => with(&context, json!({"x": 1})),
        "wrong-type" => with(&context, json!({"continue": "yes"})),
        "other-event" => {
            with(&specific(json!({"hookEventName": "PostToolUse", "additionalContext": "TEXT"})), json!({}))
        }
        "no-event" => specific(json!({"hookEventName": null, "additionalContext": "TEXT"})).to_string(),
        "top-context" => json!({"additionalContext": "TEXT"}).to_string(),
        "snake-context" => json!({"additional_context": "TEXT"}).to_string(),
        "continue+context" => json!({"continue": true, "additionalContext": "TEXT"}).to_string(),
        "system-message" => json!({"systemMessage": "TEXT"}).to_string(),
        "only-unknown" => json!({"x": "TEXT"}).to_string(),
        "suppressed" => json!({"systemMessage": "TEXT", "suppressOutput": true}).to_string(),
        "detached" => "{\"async\":true}\n".into(),
        "block" | "exit-1-block" | "timeout-block" => block.to_string(),
        "block+unknown" => with(&block, json!({"x": 1})),
        "bare-block" => with(&block, json!({"reason": null})),
        "deny" => with(&block, json!({"decision": "deny"})),
        "halt" => json!({"continue": false, "reason": "TEXT"}).to_string(),
        "halt+block" => with(&block, json!({"continue": false})),
        "permission" => permission.to_string(),
        "permission+reason" => with(&permission, json!({"reason": "TEXT"})),
        other => panic!("no hook result `{other}`"),
    };
    let stderr = if matches!(result, "exit-2" | "exit-2-both") { "TEXT" } else { "" }.to_owned();
    let code = result.strip_prefix("exit-").map_or(0, |rest| rest[..1].parse().unwrap());
    Probe { host, event, stdout, stderr, exit: (!result.starts_with("timeout")).then_some(code) }
}

fn check_known(probe: &Probe, result: &str, cell: &str) {
    let played = probe.play(Assume::Worst);
    let (effect, text) = match (cell, probe.event) {
        ("-", _) => ("none", None),
        ("ctx", _) => ("context", Some("TEXT")),
        ("raw", _) => ("context", Some(probe.stdout.as_str())),
        ("block", Event::Prompt) => ("blocked", None),
        ("block", _) => ("tool_denied", Some("TEXT")),
        ("go", _) => ("continued", Some("TEXT")),
        ("end", _) => ("turn_ended", None),
        _ => panic!("no cell `{cell}`"),
    };
    assert_eq!(played.effect(), effect, "{probe:?}");
    assert!(!played.in_doubt, "{probe:?}");
    let host_writes_the_text =
        cell != "ctx" && ["bare-block", "exit-2-silent", "no-event", "wrong-type", "timeout"].contains(&result);
    if (probe.host, result, probe.event) == ("zcode", "exit-2-stdout", Event::Tool) {
        assert_eq!(played.text(), Some("No stderr output"));
    } else if !(host_writes_the_text || (result, cell) == ("broken", "block")) {
        assert_eq!(played.text(), text, "{probe:?}");
    }
}

fn check_unknown(probe: &Probe) {
    let [worst, best] = std::thread::scope(|scope| {
        [Assume::Worst, Assume::Best]
            .map(|assumption| scope.spawn(move || probe.play(assumption)))
            .map(|play| play.join().unwrap())
    });
    let summary = |played: &Played| format!("{} {:?} {:?}", played.effect(), played.text(), played.misread());
    assert!(worst.in_doubt && best.in_doubt, "{probe:?}");
    assert_ne!(summary(&worst), summary(&best), "{probe:?}");
}

pub fn add_tests(tests: &mut Tests) {
    let mut cells = 0;
    for (host, table) in [("zcode", ZCODE), ("qoder", QODER), ("workbuddy", WORKBUDDY), ("dim", DIM)] {
        for row in rows(table) {
            let result = row[0];
            for (event, &cell) in Event::ALL.into_iter().zip(&row[1..]) {
                if cell == "." {
                    continue;
                }
                cells += 1;
                let probe = probe(host, event, result);
                let name = format!("contract::{host}::{result}::{}", event.name());
                group(tests, probe.exit.is_none()).push(test(name, move || match cell {
                    "?" => check_unknown(&probe),
                    _ => check_known(&probe, result, cell),
                }));
            }
        }
    }
    assert_eq!(cells, 338, "a row of a table has lost or gained a cell");
    tests.short.push(test("contract::wrappers", the_model_gets_each_hosts_wrapper_and_default_reason));
}

fn the_model_gets_each_hosts_wrapper_and_default_reason() {
    let table = r#"
        zcode     | UserPromptSubmit | context       | UserPromptSubmit hook additional context: \n#1\nTEXT
        zcode     | PreToolUse       | context       | PreToolUse hook additional context: \n#1\nTEXT
        zcode     | Stop             | block         | Stop hook additional context: \n#1\nTEXT
        zcode     | Stop             | exit-2-silent | Stop hook additional context: \n#1\nHook blocked execution
        zcode     | PreToolUse       | permission    | TEXT
        zcode     | PreToolUse       | exit-2        | PreToolUse:Bash hook error: [command hidden]: TEXT\nThis hook comes from the probe plugin.
        qoder     | SessionStart     | context       | <system-reminder>\nSessionStart hook additional context: TEXT\n</system-reminder>
        qoder     | PreToolUse       | context       | <system-reminder>\nPreToolUse hook additional context: TEXT\n</system-reminder>
        qoder     | UserPromptSubmit | plain         | <system-reminder>\n hook success: TEXT\n</system-reminder>
        qoder     | Stop             | deny          | TEXT
        qoder     | Stop             | bare-block    | No reason provided
        qoder     | Stop             | exit-2-silent | Hook blocked with exit code 2
        workbuddy | PreToolUse       | block         | Error: TEXT
        workbuddy | PreToolUse       | exit-2-silent | Error: No stderr output
        codex     | PreToolUse       | block         | Command blocked by PreToolUse hook: TEXT
        codex     | PreToolUse       | context       | TEXT"#;
    for row in rows(table) {
        let played = probe(row[0], Event::named(row[1]).unwrap(), row[2]).play(Assume::Worst);
        assert_eq!(played.framed().unwrap(), row[3].replace(r"\n", "\n"), "{row:?}");
    }
}
