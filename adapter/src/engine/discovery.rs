//! The search for the engine's program. It runs at every event, so an engine installed during a session is found.

use std::path::{Path, PathBuf};
use std::{env, fs};

use semver::Version;

use crate::config::Config;
use crate::os;
use crate::places::{Places, engine_setting};

/// Returns the first engine that exists, in the order of precedence.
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
        .find_map(|path| program_at(&path))
        .or_else(|| newest_of_client(places.engine_data.as_ref()?))
}

/// Returns whether there is a sign that `program` has a Runtime: one is named, installed, running or next to it.
pub fn has_runtime(program: &Path, places: &Places) -> bool {
    let in_data = |name: &str| places.engine_data.as_ref().is_some_and(|data| data.join(name).exists());
    let runtime = format!("rsrs-runtime{}", env::consts::EXE_SUFFIX);
    engine_setting("RUNTIME_BIN").is_some()
        || in_data("runtime.json")
        || in_data("runtime/endpoint.json")
        || program.canonicalize().is_ok_and(|program| program.with_file_name(runtime).exists())
}

/// Returns the program that the command `path` stands for, if there is one.
///
/// A relative path is rejected, because it would run any file named `rsrs` in the open project.
fn program_at(path: &Path) -> Option<PathBuf> {
    if path.is_absolute() { os::program_at(path) } else { None }
}

/// Returns the desktop client's newest engine. The client keeps one folder for each version that it has installed.
fn newest_of_client(engine_data: &Path) -> Option<PathBuf> {
    let mut installed = Vec::new();
    for folder in fs::read_dir(engine_data.join("client2/runtime")).ok()?.flatten() {
        let version = Version::parse(folder.file_name().to_string_lossy().trim_start_matches('v')).ok();
        if let Some(path) = program_at(&folder.path().join("rsrs")) {
            installed.push((version, path));
        }
    }
    installed.into_iter().max().map(|(_, path)| path)
}
