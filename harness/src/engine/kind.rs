//! Which engine a plugin was written for.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::plugin::holds_dependencies;

const CODE_ENDINGS: [&str; 6] = ["py", "js", "mjs", "cjs", "ts", "sh"];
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
        let authored =
            |entry: &DirEntry| entry.depth() == 0 || !(entry.file_name() == ".git" || holds_dependencies(entry.path()));
        let is_code = |entry: &DirEntry| {
            let ending = entry.path().extension().unwrap_or_default();
            entry.file_type().is_file() && CODE_ENDINGS.iter().any(|known| ending == *known)
        };
        let files = WalkDir::new(folder).into_iter().filter_entry(authored).flatten().filter(is_code);
        let mut kind = Self::Rsrs;
        for code in files.filter_map(|file| std::fs::read_to_string(file.path()).ok()) {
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
