//! The built-in scenario files of respire-conform, embedded so that an installed harness carries them.

use std::path::Path;

use include_dir::{Dir, include_dir};

static SUITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/suite");

/// Each `suite/<group>/<name>.toml`: its path below `suite`, and its text.
pub fn files() -> Vec<(&'static Path, &'static str)> {
    let files =
        SUITE.dirs().flat_map(Dir::files).filter(|file| file.path().extension().is_some_and(|ending| ending == "toml"));
    let mut files: Vec<_> = files.filter_map(|file| Some((file.path(), file.contents_utf8()?))).collect();
    files.sort();
    files
}
