//! Everything that the adapter knows of one host.

use std::path::PathBuf;

use super::{HOSTS, Hooks};
use crate::package::File;

#[derive(Clone)]
pub struct Host {
    pub name: &'static str,
    pub hooks: Option<Hooks>,
    /// The package's manifests; the launcher, program, skill and promises are added to them.
    pub files: fn() -> Vec<File>,
    pub max_file_bytes: Option<usize>,
    /// Whether the manifests declare the MCP bridge.
    pub mcp: bool,
    /// Whether the bridge has the engine write its rules into the client's instruction file.
    pub inject: bool,
    /// Finds the folder that the host keeps for this plugin's data.
    pub data_folder: Option<fn() -> Option<PathBuf>>,
    pub config_in_root: bool,
    /// Whether the user's environment variables reach a hook.
    pub passes_environment: bool,
    pub engine_variable: Option<&'static str>,
}

impl Host {
    /// What most hosts share.
    pub(super) const USUAL: Self = Self {
        name: "",
        hooks: None,
        files: Vec::new,
        max_file_bytes: None,
        mcp: false,
        inject: false,
        data_folder: None,
        config_in_root: true,
        passes_environment: true,
        engine_variable: Some("RESPIRE_BIN"),
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        HOSTS.iter().find(|host| host.name == name)
    }

    /// The folder, relative to the home folder, that stands in where the host keeps none for the plugin.
    pub fn own_data_folder(&self) -> String {
        format!(".rsrs/plugin-data/respire-{}", self.name)
    }
}
