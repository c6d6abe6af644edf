//! The search for real engines on this machine. They are hidden from sandboxes, because no scenario may call one.

use std::path::{Path, PathBuf};

use crate::os::Confinement;

/// The folders that plugins search regardless of PATH and HOME.
const PROBED_FOLDERS: &[&str] = &["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin"];

/// The real engine programs and the real memory library on this machine.
#[derive(Debug, Clone)]
pub struct RealEngines {
    /// Engines that a plugin can find without the caller's PATH or HOME.
    pub probed: Vec<PathBuf>,
    /// All engines that were found, including those in `probed`.
    pub all: Vec<PathBuf>,
    /// The caller's `~/.rsrs`.
    pub library: Option<PathBuf>,
}

impl RealEngines {
    /// Searches this machine. `tools` holds links to the interpreters, whose folders plugins also search.
    pub fn find(tools: &Path) -> Self {
        let beside_interpreters = ["node", "python3"]
            .into_iter()
            .filter_map(|name| Some(tools.join(name).canonicalize().ok()?.parent()?.to_owned()));
        let probed = engines_in(PROBED_FOLDERS.iter().map(PathBuf::from).chain(beside_interpreters));
        let home = std::env::home_dir().unwrap_or_default();
        let path = std::env::var_os("PATH").unwrap_or_default();
        let in_home = [".local/bin", ".npm-global/bin", ".rsrs/bin"].map(|folder| home.join(folder));
        let others = std::env::split_paths(&path).chain(in_home);
        let library = home.join(".rsrs").canonicalize().ok().filter(|library| library.is_dir());
        let all = engines_in(others.chain(probed.iter().filter_map(|engine| engine.parent().map(Path::to_owned))));
        Self { probed, all, library }
    }

    /// The paths to hide from a sandbox.
    pub fn paths(&self, confinement: Confinement) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = self.all.iter().chain(&self.library).cloned().collect();
        if confinement == Confinement::Landlock {
            // Landlock cannot refuse a link, only the file that it leads to.
            paths.extend(self.all.iter().filter_map(|engine| engine.canonicalize().ok()));
        }
        paths
    }
}

fn engines_in(folders: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let folders = folders.filter(|folder| folder.is_absolute()).filter_map(|folder| folder.canonicalize().ok());
    let mut engines: Vec<PathBuf> = folders
        .flat_map(|folder| super::programs().into_iter().map(move |name| folder.join(name)))
        .filter(|path| path.is_file())
        .collect();
    engines.sort();
    engines.dedup();
    engines
}
