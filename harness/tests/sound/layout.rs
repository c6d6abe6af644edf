//! Lays the sound plugin out for one host in a temporary folder, and edits it there.

use std::fs;
use std::path::{Path, PathBuf};

use respire_conform::plugin::copy_tree;
use serde::Deserialize;
use tempfile::TempDir;

/// Where a host whose package is a marketplace has the plugin.
const MARKET_SUBFOLDER: &str = "plugins/sound";

pub struct Package {
    folder: TempDir,
    root: PathBuf,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// From the plugin's root.
    pub file: String,
    /// Without it, the file is added.
    pub find: Option<String>,
    pub put: String,
}

fn sources() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sound")
}

/// The hosts that run the scripts in `common/`. One that imports its plugins has a whole plugin of its own.
pub fn hosts() -> Vec<String> {
    let folders = fs::read_dir(sources().join("hosts")).unwrap();
    let mut hosts: Vec<String> = folders.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    hosts.retain(|id| {
        respire_conform::host::by_id(id)
            .is_some_and(|host| host.importing().is_none() && !respire_conform::play::real::always_plays_itself(host))
    });
    hosts.sort();
    hosts
}

impl Package {
    pub fn for_host(host: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("sound-").tempdir().unwrap();
        copy_tree(&sources().join("hosts").join(host), folder.path()).unwrap();
        let subfolder = folder.path().join(MARKET_SUBFOLDER);
        let root = if subfolder.is_dir() { subfolder } else { folder.path().to_owned() };
        copy_tree(&sources().join("common"), &root).unwrap();
        Self { folder, root }
    }

    /// A second sound plugin, whose engine is OpenViking.
    pub fn for_openviking(host: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("sound-").tempdir().unwrap();
        for part in [host, "common"] {
            copy_tree(&sources().join("openviking").join(part), folder.path()).unwrap();
        }
        Self { root: folder.path().to_owned(), folder }
    }

    /// The folder to give to `respire-conform`.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Panics if the edit has nothing to change, since a variant without its fault proves nothing.
    pub fn edit(&self, Edit { file, find, put }: &Edit) {
        let path = self.root.join(file);
        let text = match find {
            Some(find) => {
                let text = fs::read_to_string(&path).unwrap_or_else(|cause| panic!("cannot read {file}: {cause}"));
                assert!(text.contains(find), "{file} does not hold {find:?}");
                text.replace(find, put)
            }
            None => {
                assert!(!path.exists(), "{file} is already there");
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                put.clone()
            }
        };
        fs::write(path, text).unwrap();
    }
}
