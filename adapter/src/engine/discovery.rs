//! Where the engine is. It is looked up at every event, so that one installed in mid-session is found.

use std::path::{Path, PathBuf};
use std::{env, fs};

use rustix::fs::{Access, access};
use semver::Version;

use crate::config::Config;
use crate::places::Places;

pub fn locate(config: &Config, places: &Places) -> Option<PathBuf> {
    let under_home = |path: &str| places.home.as_ref().map(|home| home.join(path));
    let search_path = env::var_os("PATH").unwrap_or_default();
    places
        .expand(&config.rsrs)
        .into_iter()
        .chain(places.engine.clone())
        .chain(env::split_paths(&search_path).map(|folder| folder.join("rsrs")))
        .chain(under_home(".local/bin/rsrs"))
        .chain(places.engine_data.as_ref().map(|data| data.join("bin/rsrs")))
        .chain(under_home(".rsrs/bin/rsrs"))
        .find(|path| is_program(path))
        .or_else(|| newest_of_client(places.engine_data.as_ref()?))
}

/// A relative path does not count: it would run whatever the open project calls `rsrs`.
fn is_program(path: &Path) -> bool {
    path.is_absolute() && path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

/// The desktop client keeps a folder for each version that it has installed.
fn newest_of_client(engine_data: &Path) -> Option<PathBuf> {
    fs::read_dir(engine_data.join("client2/runtime"))
        .ok()?
        .flatten()
        .map(|folder| {
            (
                Version::parse(folder.file_name().to_string_lossy().trim_start_matches('v')).ok(),
                folder.path().join("rsrs"),
            )
        })
        .filter(|(_, path)| is_program(path))
        .max()
        .map(|(_, path)| path)
}
