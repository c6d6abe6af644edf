//! The built-in scenario files of respire-conform, embedded so that an installed harness carries them.

use std::path::Path;

use include_dir::{Dir, include_dir};

static SUITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/suite");

/// Returns each `suite/<group>/<name>.toml` as its path below `suite` and its text, sorted by path.
pub fn files() -> Vec<(&'static Path, &'static str)> {
    let mut files = Vec::new();
    for file in SUITE.dirs().flat_map(Dir::files) {
        let is_toml = file.path().extension().is_some_and(|extension| extension == "toml");
        if is_toml && let Some(text) = file.contents_utf8() {
            files.push((file.path(), text));
        }
    }
    files.sort();
    files
}
