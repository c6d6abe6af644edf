//! The promises of a package, which the harness checks.

use serde_json::{Map, Value, json};

use super::Platforms;
use crate::dialect::Host;

const HOOK_FEATURES: [&str; 6] = ["titles_only", "install_command", "log", "skill_token", "fallback", "budgets"];
const HOOK_KEYS: [&str; 11] = [
    "enabled",
    "log",
    "recall_limit",
    "recall_threshold",
    "min_prompt_chars",
    "budget_chars",
    "skip_prefixes",
    "session_rules",
    "store_nudge_every",
    "store_force",
    "semantic_timeout_ms",
];

/// Returns the keys and values of the `[promises]` table for a host, with every config key that the adapter reads.
fn with_every_key(host: &Host) -> Map<String, Value> {
    let mut promises = Map::new();
    let mut promise = |key: &str, value: Value| promises.insert(key.to_owned(), value);
    let mut config_keys = vec!["rsrs"];
    if host.hooks.is_some() {
        config_keys.extend(HOOK_KEYS);
        promise("store", json!("write"));
        promise("end_of_turn", json!("continues"));
        for feature in HOOK_FEATURES {
            promise(feature, json!(true));
        }
    } else {
        promise("store", json!("none"));
        promise("end_of_turn", json!("nothing"));
    }
    if host.inject {
        config_keys.push("auto_inject");
    }
    promise("mcp", json!(host.mcp));
    promise("inject", json!(host.inject));
    promise("config_keys", json!(config_keys));
    promise("config_places", json!(config_places(host)));
    promise("engine_places", json!(engine_places(host)));
    if let Some(name) = host.engine_variable {
        promise("engine_variable", json!(name));
    }
    if let Value::Object(differences) = (host.promises)() {
        promises.extend(differences);
    }
    promises
}

/// Returns the promises to write into a package.
pub fn of(host: &Host, platforms: &Platforms) -> Map<String, Value> {
    let mut promises = of_host(host);
    promises.insert("platforms".to_owned(), json!(platforms.names()));
    promises
}

/// Returns the promises that depend only on the host. A plugin that hands facts off cannot promise a forced write.
fn of_host(host: &Host) -> Map<String, Value> {
    let mut promises = with_every_key(host);
    if promises["store"] == "hand-off"
        && let Some(Value::Array(keys)) = promises.get_mut("config_keys")
    {
        keys.retain(|key| key != "store_force");
    }
    promises
}

/// Returns whether the adapter, in this release or an earlier one, writes this promise for the host.
pub fn is_generated(host: &Host, key: &str, value: &Value) -> bool {
    // Release 0.1.0 promised a write on Magpie too.
    let is_former = host.name == "magpie" && key == "store" && value == "write";
    // The platforms always follow the programs, which each packaging replaces.
    is_former
        || key == "platforms"
        || [of_host(host), with_every_key(host)].iter().any(|promises| promises.get(key) == Some(value))
}

/// Returns the places from which the adapter reads its config on this host.
fn config_places(host: &Host) -> Vec<&'static str> {
    let mut places = Vec::new();
    if host.passes_environment {
        places.push("variable");
    }
    if host.data_folder.is_some() {
        places.push("data");
    }
    if host.config_in_root {
        places.push("root");
    }
    places
}

/// Returns the places in which the adapter looks for the engine on this host.
fn engine_places(host: &Host) -> Vec<&'static str> {
    let mut places = vec!["config"];
    if host.engine_variable.is_some() {
        places.push("variable");
    }
    places.extend(["path", "local-bin", "rsrs-bin", "client"]);
    places
}
