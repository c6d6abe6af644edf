//! Housekeeping commands, which are answered harmlessly and change nothing.

use serde_json::json;

use super::Context;
use crate::envelope::{Envelope, Item};

/// The number of writes from which the engine asks for a tidy.
pub const TIDY_THRESHOLD: u32 = 30;

pub fn nothing(command: &str) -> Envelope {
    Envelope::ok(command, json!({"count": 0})).details(json!([]))
}

pub fn resort(cx: &Context) -> Envelope {
    Envelope::ok("resort", json!({"count": cx.world.library.writes, "threshold": TIDY_THRESHOLD}))
}

/// The engine has 23 categories, whose names are not known.
pub fn taxonomy() -> Envelope {
    let items = (1..=23).map(|n| Item::ok(format!("category-{n}"), format!("Category {n}")));
    Envelope::ok("taxonomy", json!({"count": 23})).items(items)
}
