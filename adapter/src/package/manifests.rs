//! The parts of manifests that hosts have in common.

use serde_json::{Map, Value, json};

use super::{File, LAUNCHER};
use crate::dialect::Hook;

pub const NAME: &str = "respire";
const DESCRIPTION: &str = "Long-term memory across sessions, kept by the Respire engine";

/// A plugin manifest: name, version and description, then the fields of the object `more`.
pub fn manifest(path: &str, more: Value) -> File {
    let mut manifest = json!({"name": NAME, "version": env!("CARGO_PKG_VERSION"), "description": DESCRIPTION});
    for (key, value) in more.as_object().into_iter().flatten() {
        manifest[key] = value.clone();
    }
    File::json(path, &manifest)
}

/// A marketplace whose one plugin is the folder itself.
pub fn marketplace(path: &str) -> File {
    let plugin = json!({"name": NAME, "source": "./", "description": DESCRIPTION});
    File::json(path, &json!({"name": "respire-adapter", "owner": {"name": "respire-conform"}, "plugins": [plugin]}))
}

/// `hooks/hooks.json`, with all three hooks and no matcher.
pub fn hooks_file(root: &str, timeout_seconds: u32) -> File {
    let group = |hook| json!([{"hooks": [{"type": "command", "command": hook_command(root, hook), "timeout": timeout_seconds}]}]);
    let events: Map<_, _> = Hook::ALL.into_iter().map(|hook| (hook.event_name().to_owned(), group(hook))).collect();
    File::json("hooks/hooks.json", &json!({"hooks": events}))
}

/// The shell command of a hook. `root` is best a `$NAME` without braces: hosts paste the braced form into the command
/// as text, where a `$` or a quote in the path would be read by the shell.
pub fn hook_command(root: &str, hook: Hook) -> String {
    // If an update has removed the folder, `sh` would exit 2, and that blocks the user's prompt.
    format!("test -f \"{root}/{LAUNCHER}\" && exec sh \"{root}/{LAUNCHER}\" hook {}", hook.argument())
}
