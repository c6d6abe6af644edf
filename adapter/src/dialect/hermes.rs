//! The Hermes dialect. A provider cannot continue a turn, so the shim keeps the reminder for the next prompt.

use serde_json::json;

use super::Host;
use super::shim::Shim;
use crate::package::{File, NAME, Platforms};

pub const HOST: Host = Host {
    name: "hermes",
    hooks: Some(Shim::DEFAULT.hooks()),
    promises: || json!({"end_of_turn": "later-prompt", "runtime": "never", "config_places": ["host-file", "variable", "root"]}),
    files,
    ..Host::DEFAULT
};

fn files(_: &Platforms) -> Vec<File> {
    let manifest = format!("name: {NAME}\nversion: {}\n", env!("CARGO_PKG_VERSION"));
    vec![File::new("plugin.yaml", manifest), File::new("__init__.py", include_str!("../../shims/hermes.py"))]
}
