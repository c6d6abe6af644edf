//! The boundary between a sandbox and the machine: what a plugin may write to, and what it must not find.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::holds_dependencies;

/// The folders in which every user may write.
pub(super) const TEMPORARY_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
/// The system's own folders. A folder that contains one of them is never hidden as a plugin's folder.
const SYSTEM_FOLDERS: [&str; 9] =
    ["/usr/bin", "/usr/lib", "/usr/local/bin", "/usr/share", "/etc", "/opt", "/nix/store", "/proc", "/sys"];
/// The most links that Linux follows in one path.
const MAX_LINK_HOPS: usize = 40;

/// The kernel feature that keeps a plugin inside its [`Boundary`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Confinement {
    /// The sandbox has its own network and its own view of the files, in which writes stay private.
    Namespaces,
    /// The kernel refuses writes outside the scratch folder, and refuses to read or run the hidden files. On
    /// macOS, the system's own sandbox does this.
    Landlock,
    None,
}

/// The paths that a sandbox may write to, and the paths that it must not see.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Boundary {
    /// The run's scratch folder. It is the only place where writes reach the disk.
    pub scratch: PathBuf,
    /// The caller's real HOME.
    pub home: Option<PathBuf>,
    /// The files and folders that a plugin must not reach. The path of each one's parent contains no links.
    pub hidden: Vec<PathBuf>,
}

impl Boundary {
    pub fn new(scratch: &Path, hidden: Vec<PathBuf>) -> Self {
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        Self { scratch: scratch.to_owned(), home, hidden }
    }

    /// Hides one of the author's folders. The `needed` programs and folders stay visible if they are installed in it.
    pub fn hide_folder(&mut self, folder: &Path, needed: &[PathBuf]) {
        let Ok(folder) = folder.canonicalize() else { return };
        if folder.starts_with(&self.scratch) || self.belongs_to_machine(&folder) {
            return;
        }
        let mut kept = vec![self.scratch.clone()];
        for path in needed.iter().flat_map(|path| link_chain(path)) {
            if path.starts_with(&folder) && path != folder {
                kept.push(installation_of(&path, &folder));
            }
        }
        self.hide_except(folder, &kept);
    }

    /// Whether `folder` is or contains a system folder, a temporary folder or HOME.
    fn belongs_to_machine(&self, folder: &Path) -> bool {
        let mut shared = SYSTEM_FOLDERS.iter().chain(&TEMPORARY_FOLDERS).map(Path::new).chain(self.home.as_deref());
        shared.any(|shared| shared.starts_with(folder))
    }

    /// Hides everything in `path` except the `kept` paths.
    fn hide_except(&mut self, path: PathBuf, kept: &[PathBuf]) {
        if kept.contains(&path) {
            return;
        }
        if !kept.iter().any(|kept| kept.starts_with(&path)) {
            self.hidden.push(path);
            return;
        }
        for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
            self.hide_except(entry.path(), kept);
        }
    }
}

/// Returns every link that the kernel follows on its way to `path`, and then the real path.
fn link_chain(path: &Path) -> Vec<PathBuf> {
    let mut chain = Vec::new();
    let mut next = path.to_owned();
    for _ in 0..MAX_LINK_HOPS {
        let Some(link) = next.ancestors().filter(|ancestor| ancestor.is_symlink()).last() else { break };
        let Some(parent) = link.parent().and_then(|parent| parent.canonicalize().ok()) else { break };
        let Ok(target) = fs::read_link(link) else { break };
        let Ok(rest) = next.strip_prefix(link) else { break };
        chain.push(parent.join(link.file_name().unwrap_or_default()));
        next = parent.join(target).components().chain(rest.components()).collect();
    }
    chain.extend(path.canonicalize());
    chain
}

/// Returns the part of `folder` that the program at `path` needs in order to run.
fn installation_of(path: &Path, folder: &Path) -> PathBuf {
    let inside: Vec<&Path> = path.ancestors().take_while(|ancestor| *ancestor != folder).collect();
    let is_prefix = |ancestor: &Path| path.starts_with(ancestor.join("bin")) && ancestor.join("lib").is_dir();
    let outermost = inside.into_iter().rfind(|ancestor| holds_dependencies(ancestor) || is_prefix(ancestor));
    outermost.unwrap_or(path).to_owned()
}
