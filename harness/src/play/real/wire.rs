//! The two OpenAI wire formats, "chat completions" and "responses". This module reads requests and writes answers.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::ToolCall;

/// The model's reply in every turn.
pub const REPLY: &str = "Done.";

/// One text part of a message to the model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The role of the message: `system`, `developer`, `user`, `assistant` or `tool`.
    pub role: String,
    pub text: String,
}

/// Returns all text parts of a request in either format, in order.
pub fn pieces(request: &Value) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut add = |role: &str, text: &Value| {
        if let Some(text) = text.as_str() {
            pieces.push(Piece { role: role.to_owned(), text: text.to_owned() });
        }
    };
    add("system", &request["instructions"]);
    for message in ["messages", "input"].into_iter().filter_map(|key| request[key].as_array()).flatten() {
        let (role, content) = match message.get("output") {
            Some(output) => ("tool", output),
            None => (message["role"].as_str().unwrap_or_default(), &message["content"]),
        };
        // The content is either one string or a list of parts.
        if let Some(parts) = content.as_array() {
            for part in parts {
                add(role, &part["text"]);
            }
        } else {
            add(role, content);
        }
    }
    pieces
}

/// Returns an answer in the "chat completions" format: the tool call if there is one, or else `reply`. `number` makes
/// the ids in the answer unique.
pub fn chat_completion(request: &Value, tool: Option<&ToolCall>, reply: &str, number: usize) -> ResponseTemplate {
    let (message, finish) = match tool {
        Some(tool) => {
            let function = json!({"name": tool.name, "arguments": tool.arguments.to_string()});
            let call = json!({"index": 0, "id": format!("call_{number}"), "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": reply}), "stop"),
    };
    let body = |object: &str, choice: Value| {
        let usage = json!({"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2});
        json!({
            "id": format!("chat_{number}"), "object": object, "created": 0, "model": "mock",
            "choices": [choice], "usage": usage,
        })
    };
    if request["stream"] != true {
        let choice = json!({"index": 0, "message": message, "finish_reason": finish});
        return ResponseTemplate::new(200).set_body_json(body("chat.completion", choice));
    }
    let choices = [json!({"index": 0, "delta": message}), json!({"index": 0, "delta": {}, "finish_reason": finish})];
    let chunks = choices.map(|choice| format!("data: {}\n\n", body("chat.completion.chunk", choice)));
    event_stream(chunks.concat() + "data: [DONE]\n\n")
}

/// Returns an answer in the "responses" format: the tool call if there is one, or else [`REPLY`].
pub fn response(tool: Option<&ToolCall>, number: usize) -> ResponseTemplate {
    let item = match tool {
        Some(tool) => json!({
            "type": "function_call", "name": tool.name, "arguments": tool.arguments.to_string(),
            "call_id": format!("call_{number}"),
        }),
        None => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{number}"),
            "content": [{"type": "output_text", "text": REPLY}],
        }),
    };
    let id = format!("resp_{number}");
    let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
    let stream = [
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ];
    let event = |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default());
    event_stream(stream.map(event).concat())
}

fn event_stream(body: String) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_raw(body, "text/event-stream")
}
