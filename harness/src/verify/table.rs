//! The table of hook results. It has a case for every kind of output and exit status on every event.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Case;
use super::case::merged;
use super::turn_result::expand_runs;
use crate::model::Event;
use crate::text::shell_line;

/// What a probe hook prints, and how it ends.
#[derive(Clone, Serialize, Deserialize)]
pub struct HookResult {
    /// The name in the table. A generated result has none.
    #[serde(skip)]
    pub name: String,
    pub stdout: String,
    pub stderr: String,
    /// The exit code. `None` means that the hook runs past its timeout, and a negative number is a signal.
    pub exit: Option<i32>,
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for event in Event::ALL {
        for result in results(event) {
            cases.push(case(event, result));
        }
    }
    cases
}

/// Returns the case in which the hook for `event` produces `result`.
pub fn case(event: Event, result: HookResult) -> Case {
    let stdout = shell_line([expand_runs(&result.stdout)]);
    let stderr = shell_line([expand_runs(&result.stderr)]);
    let ending = match result.exit {
        None => "exec sleep 30".to_owned(),
        Some(signal @ ..0) => format!("kill {signal} $$"),
        Some(code) => format!("exit {code}"),
    };
    let script = format!("note {}; printf %s {stdout}; printf %s {stderr} >&2; {ending}", event.name());
    Case {
        name: format!("table/{}/{}", result.name, event.name()),
        scripts: vec![(Event::Stop, "note Stop".to_owned()), (event, script)],
        calls_tool: event == Event::Tool,
        cell: Some((event, result)),
        ..Case::default()
    }
}

/// Returns all hook results for `event`. The recordings use their names, in which `ctx` means `additionalContext`, `pd`
/// means `permissionDecision` and `cont` means `continue`. Texts that start with `MK_` are markers.
fn results(event: Event) -> Vec<HookResult> {
    let marker = |kind: &str| format!("MK_{kind}_{}", event.name());
    let specific = |defaults: &Value, keys: Value| {
        let base = merged(json!({"hookEventName": event}), defaults);
        json!({"hookSpecificOutput": merged(base, &keys)})
    };
    let context = |keys: Value| specific(&json!({"additionalContext": marker("CTX")}), keys);
    let denial = json!({"permissionDecision": "deny", "permissionDecisionReason": marker("PDR")});
    let permission = |keys: Value| specific(&denial, keys);
    let block = |keys: Value| merged(json!({"decision": "block", "reason": marker("R")}), &keys);
    let with_null = |mut object: Value, key: &str| {
        object[key] = Value::Null;
        object
    };
    let objects = [
        ("block", block(json!({}))),
        ("block_noreason", block(json!({"reason": null}))),
        ("deny", block(json!({"decision": "deny"}))),
        ("extra_key", block(json!({"x": 1}))),
        ("cont_false_block", block(json!({"continue": false}))),
        ("pd", permission(json!({}))),
        ("pd_noname", permission(json!({"hookEventName": null}))),
        ("pd_othername", permission(json!({"hookEventName": "PostToolUse"}))),
        ("pd_noreason", permission(json!({"permissionDecisionReason": null}))),
        ("pd_reason", merged(permission(json!({})), &json!({"reason": marker("R")}))),
        ("ctx", context(json!({}))),
        ("ctx_noname", context(json!({"hookEventName": null}))),
        ("ctx_othername", context(json!({"hookEventName": "PostToolUse"}))),
        ("ctx_extra_key", merged(context(json!({})), &json!({"x": 1}))),
        ("ctx_top", json!({"additionalContext": marker("CTX")})),
        ("message", json!({"message": marker("MSG")})),
        ("sysmsg", json!({"systemMessage": marker("SYS")})),
        ("cont_false", json!({"continue": false, "stopReason": marker("SR")})),
        ("emptyobj", json!({})),
        ("cont_true", json!({"continue": true})),
        ("cont_true_quiet", json!({"continue": true, "suppressOutput": true})),
        ("approve", block(json!({"decision": "approve"}))),
        ("pd_allow", permission(json!({"permissionDecision": "allow"}))),
        ("ctx_quiet", merged(context(json!({})), &json!({"suppressOutput": true, "systemMessage": marker("SYS")}))),
        ("ctx_block", block(context(json!({})))),
        ("ctx_empty", context(json!({"additionalContext": ""}))),
        ("ctx_list", context(json!({"additionalContext": [marker("CTX")]}))),
        ("ctx_reason", merged(context(json!({})), &json!({"reason": marker("R")}))),
        ("ctx_stop_reason", merged(context(json!({})), &json!({"stopReason": marker("SR")}))),
        ("ctx_approve", merged(context(json!({})), &json!({"decision": "approve"}))),
        ("ctx_allow", context(json!({"permissionDecision": "allow"}))),
        ("ctx_pd", context(denial.clone())),
        ("ctx_null_text", with_null(context(json!({})), "systemMessage")),
        ("ctx_null_decision", with_null(context(json!({})), "decision")),
        ("ctx_null_flag", with_null(context(json!({})), "continue")),
        ("ctx_long", context(json!({"additionalContext": "MK_LONG<x*20000>MK_END"}))),
        ("block_long", block(json!({"reason": "MK_LONG<x*20000>MK_END"}))),
        ("list", json!([])),
        ("null", Value::Null),
        ("string", marker("STRING").into()),
    ];
    let texts = [
        ("empty", String::new()),
        ("blank", "\n".to_owned()),
        ("plain", format!("  {}\n", marker("PLAIN"))),
        ("broken", format!("{{\"message\":\"{}", marker("BROKEN"))),
        ("bracket", format!("[note] {}", marker("BRACKET"))),
        ("wide_bracket", format!("【note】{}", marker("BRACKET"))),
        ("noise_json", format!("log line\n{}", block(json!({})))),
        ("json_noise", format!("{}\nlog line", context(json!({})))),
        ("ctx_pretty", format!("\n{:#}\n", context(json!({"additionalContext": format!(" {}\n", marker("CTX"))})))),
        ("ctx_bom", format!("\u{feff}{}", context(json!({})))),
        ("pd_bom", format!("\u{feff}{}", merged(permission(json!({})), &json!({"reason": marker("R")})))),
        ("ctx_half_emoji", context(json!({})).to_string().replace("MK_CTX", r"MK_\ud83d")),
        ("huge", "MK_HUGE<x*200000>MK_END".to_owned()),
        ("k64", "MK_<x*65533>".to_owned()),
        ("k64p", "MK_<x*65534>".to_owned()),
    ];
    let endings = [
        ("exit1", marker("OUT"), marker("ERR"), Some(1)),
        ("json_exit1", block(json!({})).to_string(), String::new(), Some(1)),
        ("ctx_exit1", context(json!({})).to_string(), String::new(), Some(1)),
        ("json_exit2", block(json!({})).to_string(), String::new(), Some(2)),
        ("exit2", marker("OUT"), marker("ERR"), Some(2)),
        ("exit2_stdout", marker("OUT"), String::new(), Some(2)),
        ("exit2_silent", String::new(), String::new(), Some(2)),
        ("killed", marker("OUT"), String::new(), Some(-9)),
        ("stderr_huge", marker("OUT"), "<x*200000>".to_owned(), Some(0)),
        ("stderr0", String::new(), marker("ERR"), Some(0)),
        ("timeout", marker("EARLY"), String::new(), None),
    ];
    let printed = texts.into_iter().chain(objects.map(|(name, object)| (name, object.to_string())));
    let all = printed.map(|(name, stdout)| (name, stdout, String::new(), Some(0))).chain(endings);
    all.map(|(name, stdout, stderr, exit)| HookResult { name: name.to_owned(), stdout, stderr, exit }).collect()
}
