//! The envelope in which the engine answers every command.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Ok,
    Skip,
    Warn,
    Pending,
    Fail,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Ok => "ok",
            Status::Skip => "skip",
            Status::Warn => "warn",
            Status::Pending => "pending",
            Status::Fail => "fail",
        }
    }
}

/// One row of an envelope's `items`.
pub struct Item {
    pub name: String,
    pub status: Status,
    pub value: String,
    pub action: Option<&'static str>,
}

impl Item {
    pub fn new(name: impl Into<String>, status: Status, value: impl Into<String>) -> Item {
        Item { name: name.into(), status, value: value.into(), action: None }
    }

    pub fn ok(name: impl Into<String>, value: impl Into<String>) -> Item {
        Item::new(name, Status::Ok, value)
    }

    fn to_json(&self) -> Value {
        let mut item = json!({"name": self.name, "status": self.status.name(), "value": self.value});
        if let Some(action) = self.action {
            item["action"] = json!(action);
        }
        item
    }
}

pub struct Envelope {
    pub command: String,
    pub status: Status,
    pub summary: Value,
    pub items: Vec<Item>,
    pub actions: Vec<String>,
    pub errors: Vec<String>,
    pub details: Value,
    pub related: Vec<Value>,
    /// Whether the client made this envelope because the runtime gave none.
    pub unanswered: bool,
}

impl Envelope {
    pub fn new(command: &str, status: Status, summary: Value) -> Envelope {
        Envelope {
            command: command.into(),
            status,
            summary,
            items: Vec::new(),
            actions: Vec::new(),
            errors: Vec::new(),
            details: Value::Null,
            related: Vec::new(),
            unanswered: false,
        }
    }

    pub fn ok(command: &str, summary: Value) -> Envelope {
        Envelope::new(command, Status::Ok, summary)
    }

    /// Returns the envelope of an error that the real engine throws.
    pub fn thrown(reason: &str, error_type: &str, error: impl ToString) -> Envelope {
        Envelope::new("cli", Status::Fail, json!({"reason": reason}))
            .error(error.to_string())
            .details(json!({"error_type": error_type}))
    }

    pub fn runtime_error(error: impl ToString) -> Envelope {
        Envelope::thrown("runtime_error", "runtime", error)
    }

    pub fn invalid_input(error: impl ToString) -> Envelope {
        Envelope::thrown("invalid_input", "user", error)
    }

    pub fn unanswered(mut self) -> Envelope {
        self.unanswered = true;
        self
    }

    pub fn items(mut self, items: impl IntoIterator<Item = Item>) -> Envelope {
        self.items.extend(items);
        self
    }

    pub fn action(mut self, action: impl Into<String>) -> Envelope {
        self.actions.push(action.into());
        self
    }

    pub fn error(mut self, error: impl Into<String>) -> Envelope {
        self.errors.push(error.into());
        self
    }

    pub fn details(mut self, details: Value) -> Envelope {
        self.details = details;
        self
    }

    /// Returns the exit code that goes with this envelope.
    pub fn exit(&self) -> i32 {
        match self.status {
            Status::Ok | Status::Skip => 0,
            Status::Fail if self.summary["reason"] != "invalid_input" => 1,
            _ => 2,
        }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "command": self.command, "status": self.status.name(), "summary": self.summary,
            "items": self.items.iter().map(Item::to_json).collect::<Value>(),
            "actions": self.actions, "errors": self.errors, "details": self.details,
            "related": self.related,
        })
    }
}
