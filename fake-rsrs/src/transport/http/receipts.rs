//! What the Runtime remembers of its last commands, so that a repeated one does not run again.

use std::collections::VecDeque;
use std::time::Instant;

use serde_json::{Value, json};

const KEPT: usize = 64;

pub struct Receipt {
    pub request_id: String,
    pub operation_id: String,
    pub key: String,
    pub args: Vec<String>,
    /// The command counts as running until then.
    pub done_at: Instant,
    /// `None` if a fault lost it.
    pub reply: Option<Value>,
}

#[derive(Default)]
pub struct Receipts(VecDeque<Receipt>);

impl Receipts {
    pub fn keep(&mut self, receipt: Receipt) {
        self.0.push_front(receipt);
        self.0.truncate(KEPT);
    }

    /// For a key that was used before: the stored reply, or the code of the refusal.
    pub fn repeat(&self, key: &str, args: &[String]) -> Option<Result<&Value, &'static str>> {
        let first = self.0.iter().find(|receipt| receipt.key == key)?;
        Some(match &first.reply {
            _ if first.args != args => Err("idempotency_conflict"),
            _ if first.done_at > Instant::now() => Err("request_in_progress"),
            reply => reply.as_ref().ok_or("result_unknown"),
        })
    }

    /// The summary of `runtime.result`.
    pub fn result(&self, operation_id: &str, scope: &Value) -> Value {
        let receipt = self.0.iter().find(|receipt| receipt.operation_id == operation_id);
        let (state, response) = match receipt {
            Some(receipt) if receipt.done_at > Instant::now() => ("pending", None),
            Some(Receipt { reply: Some(reply), .. }) if reply["ok"] == true => ("completed", Some(reply)),
            Some(Receipt { reply: Some(reply), .. }) => ("failed", Some(reply)),
            _ => ("unknown", None),
        };
        json!({
            "request_id": receipt.map(|receipt| &receipt.request_id), "operation_id": operation_id, "scope": scope,
            "state": state, "response": response, "retention": format!("the last {KEPT} replies"),
        })
    }
}
