//! `respire-conform.toml`, the optional file in a plugin's folder.

use schemars::JsonSchema;
use serde::Deserialize;

use super::promises::Overrides;

pub const CONFIG_FILE: &str = "respire-conform.toml";

/// How respire-conform judges this plugin.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The format version; 1 if left out.
    pub version: Option<u32>,
    pub promises: Overrides,
}
