//! The real engine's own environment variables. A caller uses them in place of flags, so they are
//! part of its request; no state or fault of the fake is ever read from the environment.

/// `RSRS_<name>`, or the same under one of the engine's older prefixes.
pub fn get(name: &str) -> Option<String> {
    ["RSRS", "ONEMEMORY", "RESPIRE"].iter().find_map(|prefix| std::env::var(format!("{prefix}_{name}")).ok())
}

pub fn json() -> bool {
    matches!(get("JSON").as_deref(), Some("1" | "true"))
}

pub fn client_only() -> bool {
    ["CLIENT_ONLY", "NO_AUTOSTART"].iter().any(|name| matches!(get(name).as_deref(), Some("1" | "true" | "on" | "yes")))
}
