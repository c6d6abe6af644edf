//! The real engine's environment variables.
//!
//! A caller uses them in place of flags, so they are part of its request. The fake never reads its state or faults from
//! the environment.

/// Returns the value of `RSRS_<name>`, or of the same name with one of the engine's older prefixes.
pub fn get(name: &str) -> Option<String> {
    ["RSRS", "ONEMEMORY", "RESPIRE"].iter().find_map(|prefix| std::env::var(format!("{prefix}_{name}")).ok())
}

pub fn json() -> bool {
    matches!(get("JSON").as_deref(), Some("1" | "true"))
}

pub fn client_only() -> bool {
    ["CLIENT_ONLY", "NO_AUTOSTART"].iter().any(|name| matches!(get(name).as_deref(), Some("1" | "true" | "on" | "yes")))
}
