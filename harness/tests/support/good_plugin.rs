//! The good plugin: a correct plugin that shares no code with the reference adapter.
//!
//! Its files are in `fixtures/good_plugin`: `common/` has the scripts and the skill, and `hosts/` has the manifests.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use respire_conform::host;
use respire_conform::play::real::always_plays_itself;
use respire_conform::plugin::copy_tree;
use serde::Deserialize;
use tempfile::TempDir;

/// The plugin's folder in a package that is a marketplace.
const MARKET_SUBFOLDER: &str = "plugins/sound";

/// A copy of the good plugin for one host, in a temporary folder.
pub struct Package {
    folder: TempDir,
    root: PathBuf,
}

/// A change to one file of a [`Package`].
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// The path from the plugin's root.
    pub file: String,
    /// The text to replace. If there is none, the file is added.
    find: Option<String>,
    put: String,
    /// Whether an added file gets the executable bit.
    #[serde(default)]
    executable: bool,
}

fn sources() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/good_plugin")
}

/// The hosts that run the scripts in `common/`. A host that imports its plugins has other code.
pub fn hosts() -> Vec<String> {
    let folders = fs::read_dir(sources().join("hosts")).unwrap();
    let mut hosts: Vec<String> = folders.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    hosts.retain(|id| host::by_id(id).is_some_and(|host| host.importing().is_none() && !always_plays_itself(host)));
    hosts.sort();
    hosts
}

impl Package {
    pub fn for_host(host: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("good-").tempdir().unwrap();
        copy_tree(&sources().join("hosts").join(host), folder.path()).unwrap();
        let subfolder = folder.path().join(MARKET_SUBFOLDER);
        let root = if subfolder.is_dir() { subfolder } else { folder.path().to_owned() };
        copy_tree(&sources().join("common"), &root).unwrap();
        Self { folder, root }
    }

    /// A second good plugin, whose engine is OpenViking.
    pub fn for_openviking(host: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("good-").tempdir().unwrap();
        for part in [host, "common"] {
            copy_tree(&sources().join("openviking").join(part), folder.path()).unwrap();
        }
        Self { root: folder.path().to_owned(), folder }
    }

    /// The folder to give to `respire-conform`.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn with_edits(self, edits: &[Edit]) -> Self {
        for Edit { file, find, put, executable } in edits {
            match find {
                Some(find) => self.replace(file, find, put),
                None => self.add(file, put),
            }
            if *executable {
                fs::set_permissions(self.root.join(file), fs::Permissions::from_mode(0o755)).unwrap();
            }
        }
        if self.root.join(".gitignore").exists() {
            for arguments in [["init", "--quiet"], ["add", "--all"]] {
                assert!(Command::new("git").args(arguments).current_dir(self.path()).status().unwrap().success());
            }
        }
        self
    }

    /// Replaces every `find` in the file. Panics if there is none, since a variant without its fault proves nothing.
    pub fn replace(&self, file: &str, find: &str, put: &str) {
        let path = self.root.join(file);
        let text = fs::read_to_string(&path).unwrap_or_else(|cause| panic!("cannot read {file}: {cause}"));
        assert!(text.contains(find), "{file} does not contain {find:?}");
        fs::write(path, text.replace(find, put)).unwrap();
    }

    /// Adds a new file.
    pub fn add(&self, file: &str, text: &str) {
        let path = self.root.join(file);
        assert!(!path.exists(), "{file} is already there");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}
