//! The update of the engine's rules in the client's instruction file.
//!
//! A package without hooks has no other way to give the rules to the model.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use crate::config::Config;
use crate::engine::{Engine, InstructionFile};
use crate::places::{Places, is_missing, variable};

/// The time limit of the update. The MCP server starts only after the update.
const BUDGET: Duration = Duration::from_secs(5);

/// The prefix of each client's environment variables, and the engine's name for that client.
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

/// Asks the engine to write its rules into the client's instruction file, if they are absent or out of date.
pub fn refresh(engine: &Engine, config: &Config, places: &Places) {
    if under_minimax(places) {
        return;
    }
    let Some(target) = target(config) else {
        return;
    };
    let deadline = Instant::now() + BUDGET;
    let Some(file) = engine.instruction_file(&target, deadline) else {
        return;
    };
    let is_needed = matches!(file.state.as_str(), "absent" | "stale");
    if is_needed && keeps_users_text(&target, &file, places) && !engine.inject(&target, deadline) {
        let _ = writeln!(io::stderr(), "respire-adapter: `rsrs inject --id {target}` did not succeed");
    }
}

/// Returns whether the engine can write its rules to this file without losing anything that the user wrote there.
fn keeps_users_text(target: &str, file: &InstructionFile, places: &Places) -> bool {
    let Some(path) = places.expand(&file.path) else {
        return false;
    };
    if is_missing(&path) {
        return true;
    }
    // The engine replaces DSH's file whole. It also reports a file that it cannot read as UTF-8 as `absent`.
    target != "dsh" && fs::read_to_string(path).is_ok()
}

/// Returns the engine's name for the client, from the config or the environment. `None` means no update.
fn target(config: &Config) -> Option<String> {
    let chosen = [config.inject_target.clone(), env::var("RESPITE_INJECT_TARGET").unwrap_or_default()];
    match chosen.into_iter().find(|name| !matches!(name.as_str(), "" | "auto")) {
        Some(name) if matches!(name.as_str(), "none" | "mcode" | "minimax") => None,
        Some(name) => Some(name),
        None => {
            let is_set =
                |prefix: &str| env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(prefix.as_bytes()));
            CLIENTS.iter().find(|(prefix, _)| is_set(prefix)).map(|(_, name)| (*name).to_owned())
        }
    }
}

/// Returns whether the client is MiniMax, which has no instruction file and sets variables of other clients.
fn under_minimax(places: &Places) -> bool {
    let moved = variable("MINIMAX_DATA_DIR");
    let is_inside = |path: &Path| {
        path.iter().any(|part| part == ".minimax") || moved.as_ref().is_some_and(|folder| path.starts_with(folder))
    };
    ["MINIMAX_PLUGIN_ROOT", "MINIMAX_PROJECT_DIR", "MCODE_PLUGIN_ROOT"].into_iter().any(|name| variable(name).is_some())
        || ["PLUGIN_ROOT", "PLUGIN_DATA"].into_iter().filter_map(variable).any(|path| is_inside(&path))
        || is_inside(&places.root)
}
