//! The parts of manifests that hosts have in common.

use serde_json::{Map, Value, json};

use super::{File, LAUNCHER};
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
pub fn hooks_file(root: &str, timeout_seconds: u32) -> File {
    let group = |hook| json!([{"hooks": [{"type": "command", "command": hook_command(root, hook), "timeout": timeout_seconds}]}]);
    let events: Map<_, _> = Hook::ALL.into_iter().map(|hook| (hook.event_name().to_owned(), group(hook))).collect();
    File::json("hooks/hooks.json", &json!({"hooks": events}))
}

/// Returns the shell command of a hook.
///
/// Prefer a `root` of the form `$NAME`. Hosts paste the value of `${NAME}` into the command as text, and the shell then
/// interprets any `$` or quote in the path.
pub fn hook_command(root: &str, hook: Hook) -> String {
    // If an update has removed the folder, `sh` would exit 2, and that blocks the user's prompt.
    format!("test -f \"{root}/{LAUNCHER}\" && exec sh \"{root}/{LAUNCHER}\" hook {}", hook.argument())
}
