//! The state that an engine keeps between calls, and the file that holds it.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::if_present;
use crate::fault::Schedule;
use crate::home::Home;
use crate::library::Library;
use crate::{Error, Generation, State};

const FILE: &str = "engine.json";
const DRAFT: &str = "engine.new";

/// The whole state of an engine, apart from its journal.
#[derive(Serialize, Deserialize)]
pub(crate) struct World {
    #[serde(default)]
    pub generation: Generation,
    pub state: State,
    pub faults: Schedule,
    pub launcher: bool,
    pub model: bool,
    #[serde(default)]
    pub model_profile: String,
    /// Whether `metadata enable` was run.
    #[serde(default)]
    pub metadata_enabled: bool,
    pub debris_marker: String,
    pub home: Home,
    pub library: Library,
}

impl World {
    /// Returns the world and the bytes that it was read from. The folder must be locked.
    pub fn load(dir: &Path) -> Result<(World, Vec<u8>), Error> {
        let path = dir.join(FILE);
        if !path.exists() {
            // A process was killed in `save`, after its draft was complete.
            fs::rename(dir.join(DRAFT), &path).map_err(Error::io(&path))?;
        }
        let bytes = fs::read(&path).map_err(Error::io(&path))?;
        let world = serde_json::from_slice(&bytes).map_err(Error::json(&path))?;
        Ok((world, bytes))
    }

    /// Saves the state if it differs from the bytes `before`. The folder must be locked.
    pub fn save(&self, dir: &Path, before: &[u8]) -> Result<(), Error> {
        let path = dir.join(FILE);
        let draft = dir.join(DRAFT);
        let bytes = serde_json::to_vec(self).map_err(Error::json(&path))?;
        if bytes == before {
            return Ok(());
        }
        fs::write(&draft, bytes).map_err(Error::io(&draft))?;
        // Renaming over a file makes ext4 flush, which costs as much as the rest of the call.
        if_present(fs::remove_file(&path)).map_err(Error::io(&path))?;
        fs::rename(&draft, &path).map_err(Error::io(&path))
    }

    /// Returns the name of the embedding model in use.
    pub fn model_name(&self) -> &str {
        if self.model_profile.is_empty() { "m3" } else { &self.model_profile }
    }

    /// Creates or removes the files under HOME that show that the runtime is installed.
    pub fn update_runtime_files(&self) -> Result<(), Error> {
        let is_installed = !matches!(self.state, State::Missing | State::RuntimeNotDownloaded);
        self.home.set_runtime_files(is_installed && self.generation == Generation::Second)
    }

    /// Changes the state, and hides the seeded entries if that state has an empty library.
    pub fn enter(&mut self, state: State) {
        self.state = state;
        self.library.seeds_hidden = matches!(state, State::Empty | State::UnregisteredEarly);
    }
}
