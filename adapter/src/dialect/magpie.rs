//! Magpie. The engine is reached through its HTTP Runtime, so a store is handed to the model.
//! Options are in camel case.

use serde_json::{Value, json};

use super::Host;
use super::shim::{Shim, camel_case, javascript};
use crate::package::File;

const ENTRY: &str = "respire.hooks.mjs";

pub const HOST: Host = Host {
    name: "magpie",
    hooks: Some(Shim { option_name, promises }.hooks()),
    files,
    engine_variable: None,
    ..Host::USUAL
};

fn option_name(key: &str) -> String {
    camel_case(if key == "recall_limit" { "limit" } else { key })
}

fn promises() -> Value {
    json!({"store": "hand-off", "end_of_turn": "nothing", "runtime": "option", "config_places": ["options"], "engine_places": [], "log": false})
}

fn files() -> Vec<File> {
    // The host allows a hook 1 s until the user saves these.
    let options = json!({"gatewayTimeoutMs": 10_000});
    javascript(
        ENTRY,
        include_str!("../../shims/magpie.js"),
        json!({"magpie": {"hooks": format!("./{ENTRY}"), "options": options}}),
    )
}
