//! The Magpie dialect. Options are in camel case.
//!
//! The engine is reached through its HTTP Runtime, so the model is asked to store a fact itself.

use serde_json::{Value, json};

use super::Host;
use super::shim::{Shim, camel_case, javascript};
use crate::package::{File, Platforms};

const ENTRY: &str = "respire.hooks.mjs";

pub const HOST: Host = Host {
    name: "magpie",
    hooks: Some(Shim { option_name }.hooks()),
    promises,
    files,
    engine_variable: None,
    ..Host::DEFAULT
};

fn option_name(key: &str) -> String {
    camel_case(if key == "recall_limit" { "limit" } else { key })
}

fn promises() -> Value {
    json!({"store": "hand-off", "end_of_turn": "nothing", "runtime": "option", "config_places": ["options"], "engine_places": [], "log": false})
}

fn files(_: &Platforms) -> Vec<File> {
    // The host limits a hook to 1 s until the user saves these options.
    let options = json!({"gatewayTimeoutMs": 10_000});
    javascript(
        ENTRY,
        include_str!("../../shims/magpie.js"),
        json!({"magpie": {"hooks": format!("./{ENTRY}"), "options": options}}),
    )
}
