//! The maintenance commands, which succeed and change nothing.

use serde_json::json;

use super::Context;
use crate::envelope::{Envelope, Item};

/// The number of writes from which the engine asks for a tidy.
pub const TIDY_THRESHOLD: u32 = 30;

pub fn empty_success(command: &str) -> Envelope {
    Envelope::ok(command, json!({"count": 0})).details(json!([]))
}

pub fn resort(context: &Context) -> Envelope {
    Envelope::ok("resort", json!({"count": context.world.library.writes, "threshold": TIDY_THRESHOLD}))
}

/// Answers `taxonomy` with made-up names. The real engine has 23 categories, whose names are not known.
pub fn taxonomy() -> Envelope {
    let items = (1..=23).map(|n| Item::ok(format!("category-{n}"), format!("Category {n}")));
    Envelope::ok("taxonomy", json!({"count": 23})).items(items)
}
