//! Which engine a plugin was written for.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::plugin::own_code;

/// Its variables, its URI scheme and its search routes.
const OPENVIKING_FACTS: [&str; 3] = ["OPENVIKING_", "viking://", "/api/v1/search/"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum EngineKind {
    #[default]
    Rsrs,
    Openviking,
}

impl EngineKind {
    /// OpenViking if the plugin's own code addresses that server, and never names the program `rsrs`.
    pub fn detect(folder: &Path) -> Self {
        let mut kind = Self::Rsrs;
        for code in own_code(folder) {
            if code.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == "rsrs") {
                return Self::Rsrs;
            }
            if OPENVIKING_FACTS.iter().any(|fact| code.contains(fact)) {
                kind = Self::Openviking;
            }
        }
        kind
    }
}
