//! All that an engine keeps between calls, and the one file that holds it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::fault::Schedule;
use crate::home::Home;
use crate::library::Library;
use crate::{Error, State};

#[derive(Serialize, Deserialize)]
pub(crate) struct World {
    pub state: State,
    pub faults: Schedule,
    pub launcher: bool,
    pub model: bool,
    pub debris_marker: String,
    pub home: Home,
    pub library: Library,
}

impl World {
    pub fn file(dir: &Path) -> PathBuf {
        dir.join("engine.json")
    }

    /// Returns the world and the bytes that it was read from.
    pub fn load(dir: &Path) -> Result<(World, Vec<u8>), Error> {
        let path = World::file(dir);
        let bytes = fs::read(&path).map_err(Error::io(&path))?;
        let world = serde_json::from_slice(&bytes).map_err(Error::json(&path))?;
        Ok((world, bytes))
    }

    /// Saves unless nothing differs from `before`. The rename keeps the file whole under a kill.
    pub fn save(&self, dir: &Path, before: &[u8]) -> Result<(), Error> {
        let path = World::file(dir);
        let bytes = serde_json::to_vec(self).map_err(Error::json(&path))?;
        if bytes == before {
            return Ok(());
        }
        let draft = path.with_extension("new");
        fs::write(&draft, bytes).map_err(Error::io(&draft))?;
        fs::rename(&draft, &path).map_err(Error::io(&path))
    }

    pub fn enter(&mut self, state: State) {
        self.state = state;
        self.library.seeds_hidden = matches!(state, State::Empty | State::UnregisteredEarly);
    }
}
