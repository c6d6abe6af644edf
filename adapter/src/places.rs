//! The paths of this installation's files. They depend on the host and the environment.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::dialect::Host;

const CONFIG_FILE: &str = "respire.config.json";

pub struct Places {
    /// The plugin's own folder.
    pub root: PathBuf,
    pub home: Option<PathBuf>,
    /// The folder for the log and the sessions. It is never in the plugin's own folder, because a new file there makes
    /// Codex distrust the hooks.
    pub state: Option<PathBuf>,
    /// The possible config files, in order of precedence.
    pub config_files: Vec<PathBuf>,
    /// The engine's path from the host's environment variable.
    pub engine: Option<PathBuf>,
    /// The engine's own data folder.
    pub engine_data: Option<PathBuf>,
    /// The folder of the engine's usual embedding model, BGE-M3.
    pub model: Option<PathBuf>,
}

impl Places {
    pub fn new(host: &Host, root: PathBuf) -> Self {
        let root = std::path::absolute(&root).unwrap_or(root);
        let home = env::home_dir().filter(|home| home.is_absolute());
        let under_home = |path: &str| home.as_ref().map(|home| home.join(path));
        let data = (host.data_folder).and_then(|locate| locate());
        let engine_data = engine_setting("DATA_DIR").or_else(|| under_home(".rsrs"));
        let config_in_root = if host.config_in_root { Some(root.join(CONFIG_FILE)) } else { None };
        let config_files =
            [variable("RESPITE_CONFIG"), data.as_ref().map(|data| data.join(CONFIG_FILE)), config_in_root];
        Self {
            state: data.or_else(|| under_home(&host.own_data_folder())),
            config_files: config_files.into_iter().flatten().collect(),
            engine: host.engine_variable.and_then(variable),
            model: engine_setting("M3_DIR").or_else(|| Some(engine_data.as_ref()?.join("models/bge-m3"))),
            engine_data,
            home,
            root,
        }
    }

    /// Returns `path` as an absolute path, with a leading `~/` replaced by the home folder. A relative path gives
    /// `None`.
    pub fn expand(&self, path: &str) -> Option<PathBuf> {
        match path.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator)) {
            Some(rest) => Some(self.home.as_ref()?.join(rest)),
            None => Some(PathBuf::from(path)).filter(|path| path.is_absolute()),
        }
    }
}

/// Returns the path in an environment variable, unless the variable is unset or empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Returns whether it is certain that nothing exists at `path`. A broken link counts as existing.
pub fn is_missing(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}

/// Returns the path in one of the engine's variables, under its current prefix or an older one.
pub fn engine_setting(name: &str) -> Option<PathBuf> {
    ["RSRS", "ONEMEMORY", "RESPIRE"].iter().find_map(|prefix| variable(&format!("{prefix}_{name}")))
}
