//! The engine's HOME, which holds its data folder, its optional model and the files of its runtime.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::if_present;

/// The file that holds the bearer token of the `/v1` interface.
const TOKEN_FILE: &str = ".rsrs/runtime/token";
/// The files that the second generation has once its runtime is installed, with their contents.
const RUNTIME_FILES: [(&str, &str); 2] = [
    (
        ".rsrs/runtime.json",
        "{\"version\":\"2.0.0\",\"sha256\":\"fa4efa4efa4efa4efa4efa4efa4efa4efa4efa4efa4efa4efa4efa4efa4efa4e\"}",
    ),
    (TOKEN_FILE, "fake-rsrs-runtime-token"),
];

#[derive(Serialize, Deserialize)]
pub struct Home(pub PathBuf);

impl Home {
    pub fn data_dir(&self) -> String {
        self.0.join(".rsrs").display().to_string()
    }

    pub fn runtime_files(&self) -> Vec<PathBuf> {
        RUNTIME_FILES.iter().map(|(name, _)| self.0.join(name)).collect()
    }

    /// Returns the token that a `/v1` request must carry.
    #[cfg(feature = "http")]
    pub fn token(&self) -> Option<String> {
        fs::read_to_string(self.0.join(TOKEN_FILE)).ok().map(|token| token.trim().to_owned())
    }

    /// Creates or removes the runtime's files. A file with other contents is somebody's real one, and is left alone.
    pub fn set_runtime_files(&self, present: bool) -> Result<(), Error> {
        for (name, contents) in RUNTIME_FILES {
            let path = self.0.join(name);
            if present && !path.exists() {
                fs::create_dir_all(path.parent().unwrap_or(&self.0)).map_err(Error::io(&path))?;
                fs::write(&path, contents).map_err(Error::io(&path))?;
            } else if !present && fs::read_to_string(&path).is_ok_and(|text| text == contents) {
                fs::remove_file(&path).map_err(Error::io(&path))?;
            }
        }
        Ok(())
    }

    pub fn set_model(&self, present: bool) -> Result<(), Error> {
        let path = self.0.join(".rsrs/models/bge-m3");
        if present {
            fs::create_dir_all(&path).map_err(Error::io(&path))?;
        } else {
            // The removal is not recursive, because a folder with files in it holds somebody's real model.
            if_present(fs::remove_dir(&path)).map_err(Error::io(&path))?;
        }
        Ok(())
    }
}
