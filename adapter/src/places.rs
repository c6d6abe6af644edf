//! Where this installation's files are, worked out once from the host and the environment.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::dialect::Host;

const CONFIG_FILE: &str = "respire.config.json";

pub struct Places {
    pub root: PathBuf,
    pub home: Option<PathBuf>,
    /// Holds the log and the sessions. It is never in the plugin root, where a new file makes Codex distrust the hooks.
    pub state: Option<PathBuf>,
    /// In order of precedence.
    pub config_files: Vec<PathBuf>,
    /// The engine named by the host's variable for it.
    pub engine: Option<PathBuf>,
    /// The engine's own data folder.
    pub engine_data: Option<PathBuf>,
    /// The engine's optional embedding model.
    pub model: Option<PathBuf>,
}

impl Places {
    pub fn new(host: &Host, root: PathBuf) -> Self {
        let root = std::path::absolute(&root).unwrap_or(root);
        let home = env::home_dir().filter(|home| home.is_absolute());
        let under_home = |path: &str| home.as_ref().map(|home| home.join(path));
        let data = (host.data_folder).and_then(|locate| locate());
        let engine_data = engine_setting("DATA_DIR").or_else(|| under_home(".rsrs"));
        let config_files = [
            variable("RESPITE_CONFIG"),
            data.as_ref().map(|data| data.join(CONFIG_FILE)),
            host.config_in_root.then(|| root.join(CONFIG_FILE)),
        ];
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

    /// The absolute path that `path` names, where a leading `~/` is the home folder. A relative path names none.
    pub fn expand(&self, path: &str) -> Option<PathBuf> {
        match path.strip_prefix("~/") {
            Some(rest) => Some(self.home.as_ref()?.join(rest)),
            None => Some(PathBuf::from(path)).filter(|path| path.is_absolute()),
        }
    }
}

/// The path in an environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Whether there is certainly nothing at `path`. A broken link is something.
pub fn is_missing(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}

fn engine_setting(name: &str) -> Option<PathBuf> {
    ["RSRS", "ONEMEMORY", "RESPIRE"].iter().find_map(|prefix| variable(&format!("{prefix}_{name}")))
}
