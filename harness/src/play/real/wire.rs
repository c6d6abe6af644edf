//! The two OpenAI wire formats, chat completions and responses: reading a request, and writing an answer.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::ToolCall;

pub const REPLY: &str = "Done.";

/// One text part of a message to the model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Piece {
    /// `system`, `developer`, `user`, `assistant` or `tool`.
    pub role: String,
    pub text: String,
}

pub fn pieces(request: &Value) -> Vec<Piece> {
    let instructions = request["instructions"].as_str().map(|text| ("system", text));
    let messages = ["messages", "input"].into_iter().filter_map(|key| request[key].as_array()).flatten();
    let parts = messages.flat_map(|message| {
        let (role, content) = match message.get("output") {
            Some(output) => ("tool", output),
            None => (message["role"].as_str().unwrap_or_default(), &message["content"]),
        };
        let listed = content.as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        content.as_str().into_iter().chain(listed).map(move |text| (role, text))
    });
    instructions.into_iter().chain(parts).map(|(role, text)| Piece { role: role.into(), text: text.into() }).collect()
}

/// `number` makes the answer's ids unique.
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
    events(chunks.concat() + "data: [DONE]\n\n")
}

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
    let (id, usage) = (format!("resp_{number}"), json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}));
    let stream = [
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ];
    let event = |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default());
    events(stream.map(event).concat())
}

fn events(body: String) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_raw(body, "text/event-stream")
}
