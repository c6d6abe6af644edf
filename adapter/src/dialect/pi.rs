//! The Pi dialect. Pi gives an extension no options, so the engine's path is a command-line flag.

use serde_json::json;

use super::Host;
use super::shim::{Shim, javascript};

pub const HOST: Host = Host {
    name: "pi",
    hooks: Some(Shim::DEFAULT.hooks()),
    files: |_| {
        let manifest =
            json!({"keywords": ["pi-package"], "pi": {"extensions": ["./index.js"], "skills": ["./skills"]}});
        javascript("index.js", include_str!("../../shims/pi.js"), manifest)
    },
    ..Host::DEFAULT
};
