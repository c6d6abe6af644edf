//! The engine's HOME, which holds its data folder and its optional model.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::if_present;

#[derive(Serialize, Deserialize)]
pub struct Home(pub PathBuf);

impl Home {
    pub fn data_dir(&self) -> String {
        self.0.join(".rsrs").display().to_string()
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
