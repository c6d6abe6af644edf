//! Generated hook results: what a hook prints, and how it exits.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde::Serialize;
use serde_json::{Value, json};

use super::json_text::{json_text, repeat_key, set_key};
use super::vocabulary::{member, word};
use crate::model::Event;
use crate::verify::table::HookResult;

const SPECIFIC: &str = "hookSpecificOutput";

/// One part of a hook's result. A result without parts is `{}` and exit code 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputPart {
    /// The keys with which a hook usually adds context.
    Context,
    /// The keys with which a hook usually blocks.
    Block,
    /// The keys with which a hook usually denies a tool.
    Denial,
    Key(String, Value),
    /// A key in `hookSpecificOutput`.
    SpecificKey(String, Value),
    /// The first key stands twice.
    RepeatedKey,
    Indented,
    /// This text is printed in place of the JSON.
    Plain(String),
    Before(String),
    After(String),
    ErrorOutput(String),
    Exit(i32),
}

/// Returns the parts of a result for `event`. The first part is what a plugin would usually print there.
pub fn outputs(event: Event) -> BoxedStrategy<Vec<OutputPart>> {
    use OutputPart::*;
    let usual = match event {
        Event::Start | Event::Prompt => vec![Context, Context, Context, Block],
        Event::Tool => vec![Denial, Denial, Context, Block],
        _ => vec![Block, Block, Block, Context],
    };
    let first = prop_oneof![5 => select(usual), 1 => word("plain_output").prop_map(Plain)];
    let odd = prop_oneof![
        8 => member("output").prop_map(|(key, value)| Key(key, value)),
        6 => member("specific_output").prop_map(|(key, value)| SpecificKey(key, value)),
        1 => Just(RepeatedKey),
        1 => Just(Indented),
        1 => word("before_output").prop_map(Before),
        2 => word("after_output").prop_map(After),
        2 => word("error_output").prop_map(ErrorOutput),
        2 => select(vec![1, 2, 2, 3, 127]).prop_map(Exit),
    ];
    (first, vec(odd, 1..=3)).prop_map(|(first, odd)| [vec![first], odd].concat()).boxed()
}

/// Returns the result that has these parts.
pub fn hook_result(event: Event, parts: &[OutputPart]) -> HookResult {
    let is_indented = parts.contains(&OutputPart::Indented);
    let stdout = json_text(&reply(event, parts), is_indented).replace("<EVENT>", event.name());
    let mut result = HookResult { name: String::new(), stdout, stderr: String::new(), exit: Some(0) };
    for part in parts {
        match part {
            OutputPart::Plain(text) => result.stdout.clone_from(text),
            OutputPart::Before(text) => result.stdout.insert_str(0, text),
            OutputPart::After(text) => result.stdout.push_str(text),
            OutputPart::ErrorOutput(text) => result.stderr.clone_from(text),
            OutputPart::Exit(code) => result.exit = Some(*code),
            _ => {}
        }
    }
    result
}

fn reply(event: Event, parts: &[OutputPart]) -> Value {
    let mut reply = json!({});
    let set_specific = |reply: &mut Value, key: &str, value: Value| {
        if reply.get(SPECIFIC).is_none() {
            reply[SPECIFIC] = json!({"hookEventName": event});
        }
        set_key(&mut reply[SPECIFIC], key, value);
    };
    for part in parts {
        match part {
            OutputPart::Context => set_specific(&mut reply, "additionalContext", "MK_CTX".into()),
            OutputPart::Block => {
                reply["decision"] = "block".into();
                reply["reason"] = "MK_R".into();
            }
            OutputPart::Denial => {
                set_specific(&mut reply, "permissionDecision", "deny".into());
                set_specific(&mut reply, "permissionDecisionReason", "MK_PDR".into());
            }
            OutputPart::Key(key, value) => reply[key] = value.clone(),
            OutputPart::SpecificKey(key, value) => set_specific(&mut reply, key, value.clone()),
            OutputPart::RepeatedKey => {
                if let Some((key, value)) = reply.as_object().cloned().into_iter().flatten().next() {
                    repeat_key(&mut reply, &key, value, false);
                }
            }
            _ => {}
        }
    }
    reply
}
