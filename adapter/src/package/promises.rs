//! What the package promises, for the release gate to hold it to.

use serde_json::{Map, Value, json};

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

/// The keys and values of the `[promises]` table for a host.
pub fn of(host: &Host) -> Map<String, Value> {
    let hooks = host.hooks.is_some();
    let mut keys = vec!["rsrs"];
    let mut promises = if hooks {
        keys.extend(HOOK_KEYS);
        let mut promises = vec![("store", json!("write")), ("end_of_turn", json!("continues"))];
        promises.extend(HOOK_FEATURES.map(|feature| (feature, json!(true))));
        promises
    } else {
        vec![("store", json!("none")), ("end_of_turn", json!("nothing"))]
    };
    keys.extend(host.inject.then_some("auto_inject"));
    let config_places =
        [("variable", host.passes_environment), ("data", host.data_folder.is_some()), ("root", host.config_in_root)];
    let engine_places = ["config", "variable", "path", "local-bin", "rsrs-bin", "client"]
        .map(|place| (place, place != "variable" || host.engine_variable.is_some()));
    promises.extend([
        ("mcp", json!(host.mcp)),
        ("inject", json!(host.inject)),
        ("config_keys", json!(keys)),
        ("config_places", reachable(&config_places)),
        ("engine_places", reachable(&engine_places)),
    ]);
    promises.extend(host.engine_variable.map(|name| ("engine_variable", json!(name))));
    let mut promises: Map<_, _> = promises.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    if let Some(shim) = host.hooks.as_ref().and_then(|hooks| hooks.shim.as_ref())
        && let Value::Object(differences) = (shim.promises)()
    {
        promises.extend(differences);
    }
    promises
}

/// Whether the adapter, in this release or an earlier one, writes this promise for the host.
pub fn is_generated(host: &Host, key: &str, value: &Value) -> bool {
    // Release 0.1.0 promised a write on Magpie too.
    let is_former = host.name == "magpie" && key == "store" && value == "write";
    is_former || of(host).get(key) == Some(value)
}

fn reachable(places: &[(&str, bool)]) -> Value {
    places.iter().filter(|(_, reachable)| *reachable).map(|(place, _)| *place).collect()
}
