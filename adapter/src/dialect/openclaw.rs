//! The OpenClaw dialect.
//!
//! An option that fails the manifest's schema stops the whole host, so the schema accepts any object.

use serde_json::json;

use super::Host;
use super::shim::{Shim, javascript};
use crate::package::{File, NAME, Platforms, manifest};

pub const HOST: Host = Host {
    name: "openclaw",
    hooks: Some(Shim::DEFAULT.hooks()),
    promises: || json!({"end_of_turn": "nothing", "config_places": ["options"]}),
    files,
    ..Host::DEFAULT
};

fn files(_: &Platforms) -> Vec<File> {
    let entry = json!({"openclaw": {"extensions": ["./index.js"]}});
    let mut files = javascript("index.js", include_str!("../../shims/openclaw.js"), entry);
    let plugin = json!({"id": NAME, "configSchema": {"type": "object"}, "skills": ["./skills"]});
    files.push(manifest("openclaw.plugin.json", plugin));
    files
}
