//! Having the engine put its rules in the client's instruction file, since a package without hooks cannot say them.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::config::Config;
use crate::engine::Engine;
use crate::places::{Places, variable};

/// The server's start waits for this.
const BUDGET: Duration = Duration::from_secs(5);

/// How a client's environment variables begin, and the engine's name for that client.
const CLIENTS: [(&str, &str); 11] = [
    ("CLAUDE", "claude"),
    ("CODEX", "codex"),
    ("OPENCODE", "opencode"),
    ("QWEN", "qwen"),
    ("WORKBUDDY", "workbuddy"),
    ("DOUBAO", "doubao"),
    ("KYLINBOT", "kylinbot"),
    ("DSH", "dsh"),
    ("ZCODE", "zigcode"),
    ("GROK", "grok"),
    ("PI_", "pi"),
];

pub fn refresh(engine: &Engine, config: &Config, places: &Places) {
    let Some(target) = target(config).filter(|_| !under_minimax(places)) else {
        return;
    };
    let deadline = Instant::now() + BUDGET;
    let needed = match engine.injection_state(&target, deadline).as_deref() {
        Some("absent") => true,
        // For DSH the engine replaces the whole file, and calls the user's own text there stale.
        Some("stale") => target != "dsh",
        _ => false,
    };
    if needed && !engine.inject(&target, deadline) {
        let _ = writeln!(io::stderr(), "respire-adapter: `rsrs inject --id {target}` did not succeed");
    }
}

fn target(config: &Config) -> Option<String> {
    let chosen = [config.inject_target.clone(), env::var("RESPITE_INJECT_TARGET").unwrap_or_default()];
    match chosen.into_iter().find(|name| !matches!(name.as_str(), "" | "auto")) {
        Some(name) => (!matches!(name.as_str(), "none" | "mcode" | "minimax")).then_some(name),
        None => {
            let is_set =
                |prefix: &str| env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(prefix.as_bytes()));
            CLIENTS.iter().find(|(prefix, _)| is_set(prefix)).map(|(_, name)| (*name).to_owned())
        }
    }
}

/// MiniMax has no instruction file, and sets variables that would pass for another client's.
fn under_minimax(places: &Places) -> bool {
    let moved = variable("MINIMAX_DATA_DIR");
    let is_inside = |path: &Path| {
        path.iter().any(|part| part == ".minimax") || moved.as_ref().is_some_and(|folder| path.starts_with(folder))
    };
    ["MINIMAX_PLUGIN_ROOT", "MINIMAX_PROJECT_DIR", "MCODE_PLUGIN_ROOT"].into_iter().any(|name| variable(name).is_some())
        || ["PLUGIN_ROOT", "PLUGIN_DATA"].into_iter().filter_map(variable).any(|path| is_inside(&path))
        || is_inside(&places.root)
}
