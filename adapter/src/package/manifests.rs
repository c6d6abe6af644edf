//! The parts of manifests that hosts have in common.

use serde_json::{Map, Value, json};

use super::{File, Platforms, WindowsShell, hook_handler};
use crate::dialect::Hook;

pub const NAME: &str = "respire";
const DESCRIPTION: &str = "Long-term memory across sessions, kept by the Respire engine";

/// Returns a plugin manifest with the name, the version, the description and the fields of the object `more`.
pub fn manifest(path: &str, more: Value) -> File {
    let mut manifest = json!({"name": NAME, "version": env!("CARGO_PKG_VERSION"), "description": DESCRIPTION});
    for (key, value) in more.as_object().into_iter().flatten() {
        manifest[key] = value.clone();
    }
    File::json(path, &manifest)
}

/// Returns a marketplace file whose only plugin is the package's own folder.
pub fn marketplace(path: &str) -> File {
    let plugin = json!({"name": NAME, "source": "./", "description": DESCRIPTION});
    File::json(path, &json!({"name": "respire-adapter", "owner": {"name": "respire-conform"}, "plugins": [plugin]}))
}

/// Returns `hooks/hooks.json`, with every hook and no matcher.
pub fn hooks_file(root: &str, shell: WindowsShell, platforms: &Platforms, timeout_seconds: u32) -> File {
    let mut events = Map::new();
    for hook in Hook::ALL {
        let mut handler = hook_handler(root, shell, platforms, hook, timeout_seconds);
        handler["type"] = json!("command");
        events.insert(hook.event_name().to_owned(), json!([{"hooks": [handler]}]));
    }
    File::json("hooks/hooks.json", &json!({"hooks": events}))
}
