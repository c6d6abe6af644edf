//! The Runtime's record of its last commands. It keeps a repeated command from running twice.

use std::collections::VecDeque;
use std::time::Instant;

use serde_json::{Value, json};

const MAX_RECEIPTS: usize = 64;

/// The record of one command.
pub struct Receipt {
    pub request_id: String,
    pub operation_id: String,
    pub key: String,
    pub args: Vec<String>,
    /// The time until which the command counts as running.
    pub done_at: Instant,
    /// The reply, or `None` if it was lost through a fault.
    pub reply: Option<Value>,
}

#[derive(Default)]
pub struct Receipts(VecDeque<Receipt>);

impl Receipts {
    pub fn keep(&mut self, receipt: Receipt) {
        self.0.push_front(receipt);
        self.0.truncate(MAX_RECEIPTS);
    }

    /// Returns the stored reply or an error code if `key` was used before, and `None` if the key is new.
    pub fn repeat(&self, key: &str, args: &[String]) -> Option<Result<&Value, &'static str>> {
        let first = self.0.iter().find(|receipt| receipt.key == key)?;
        Some(match &first.reply {
            _ if first.args != args => Err("idempotency_conflict"),
            _ if first.done_at > Instant::now() => Err("request_in_progress"),
            reply => reply.as_ref().ok_or("result_unknown"),
        })
    }

    /// Returns the summary for the method `runtime.result`.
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
            "state": state, "response": response, "retention": format!("the last {MAX_RECEIPTS} replies"),
        })
    }
}
