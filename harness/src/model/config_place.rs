//! The places where a plugin may look for its config file.

use std::fmt;
use std::path::{Component, Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::suggestion;

/// The name of the config file in each place that is a folder.
pub const CONFIG_NAME: &str = "respire.config.json";
/// The suite has a scenario for each of this many places.
pub const MAX_CONFIG_PLACES: usize = 5;

const NAMED: [(&str, ConfigPlace); 5] = [
    ("variable", ConfigPlace::Variable),
    ("data", ConfigPlace::Data),
    ("root", ConfigPlace::Root),
    ("host-file", ConfigPlace::HostFile),
    ("options", ConfigPlace::Options),
];

/// `variable`, `data`, `root`, `host-file`, `options`, or the path of a file: from the plugin's folder, such as
/// `hooks/respire.config.json`, or from the user's home, such as `~/.config/respire.json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub enum ConfigPlace {
    /// The file named by `RESPITE_CONFIG`.
    Variable,
    /// The host's data folder for the plugin.
    Data,
    /// The plugin's own folder.
    Root,
    /// The file that the host keeps for the plugin: `respire.json` in Hermes's home.
    HostFile,
    /// No file: the host hands the settings over.
    Options,
    /// A file at this path from the plugin's folder.
    InPlugin(String),
    /// A file at this path from the user's home.
    InHome(String),
}

impl TryFrom<String> for ConfigPlace {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if let Some((_, place)) = NAMED.iter().find(|(name, _)| *name == text) {
            return Ok(place.clone());
        }
        if !text.contains(['/', '.']) {
            let names = NAMED.map(|(name, _)| name);
            return Err(format!(
                "unknown config place `{text}`{} (expected {}, or a path such as `hooks/{CONFIG_NAME}`)",
                suggestion(&text, names),
                names.map(|name| format!("`{name}`")).join(", ")
            ));
        }
        let in_home = text.strip_prefix("~/");
        let path = in_home.unwrap_or(text.trim_start_matches("./"));
        let stays_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        if path.is_empty() || path.ends_with('/') || path.contains(['\\', '\0']) || !stays_inside {
            return Err(format!(
                "the config place `{text}` must be the path of a file in the plugin or under `~/`, with `/` and without `..`"
            ));
        }
        Ok(if in_home.is_some() { Self::InHome(path.to_owned()) } else { Self::InPlugin(path.to_owned()) })
    }
}

impl fmt::Display for ConfigPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InPlugin(path) if path.contains('/') => f.write_str(path),
            Self::InPlugin(name) => write!(f, "./{name}"),
            Self::InHome(path) => write!(f, "~/{path}"),
            _ => f.write_str(NAMED.iter().find(|(_, place)| place == self).map_or("", |(name, _)| name)),
        }
    }
}

impl From<ConfigPlace> for String {
    fn from(place: ConfigPlace) -> Self {
        place.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::ConfigPlace;

    #[test]
    fn a_place_reads_back_as_it_was_written() {
        for text in ["variable", "host-file", "hooks/respire.config.json", "./settings.json", "~/.config/r.json"] {
            assert_eq!(ConfigPlace::try_from(text.to_owned()).unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_path_that_leaves_the_sandbox_or_names_no_file_is_refused() {
        for text in ["/etc/respire.json", "../respire.json", "~/../x.json", "hooks/", "./", "hooks\\r.json", "varable"]
        {
            assert!(ConfigPlace::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
