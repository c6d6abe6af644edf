//! The description of a host.

use std::path::PathBuf;

use serde_json::Value;

use super::{HOSTS, Hooks};
use crate::package::{File, Platforms};

/// Everything that the adapter knows about one host.
#[derive(Clone)]
pub struct Host {
    pub name: &'static str,
    pub hooks: Option<Hooks>,
    /// Returns the package's manifests. The launcher, program, skill and promises are added to them.
    pub files: fn(&Platforms) -> Vec<File>,
    pub max_file_bytes: Option<usize>,
    /// Whether the manifests declare the MCP bridge.
    pub mcp: bool,
    /// Whether the bridge asks the engine to write its rules into the client's instruction file.
    pub inject: bool,
    /// Finds the folder that the host keeps for this plugin's data.
    pub data_folder: Option<fn() -> Option<PathBuf>>,
    /// Whether a config file in the plugin's own folder is read.
    pub config_in_root: bool,
    /// Whether the user's environment variables reach a hook.
    pub passes_environment: bool,
    /// The environment variable in which the user can give the engine's path.
    pub engine_variable: Option<&'static str>,
    /// Returns the promises that differ from those of a usual package, as an object.
    pub promises: fn() -> Value,
}

impl Host {
    /// The values that most hosts share.
    pub(super) const DEFAULT: Self = Self {
        name: "",
        hooks: None,
        files: |_| Vec::new(),
        max_file_bytes: None,
        mcp: false,
        inject: false,
        data_folder: None,
        config_in_root: true,
        passes_environment: true,
        engine_variable: Some("RESPIRE_BIN"),
        promises: || Value::Null,
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        HOSTS.iter().find(|host| host.name == name)
    }

    /// Returns the data folder to use when the host provides none. The path is relative to the home folder.
    pub fn own_data_folder(&self) -> String {
        format!(".rsrs/plugin-data/respire-{}", self.name)
    }
}
