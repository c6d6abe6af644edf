//! The plugin's `respire.config.json`, which is written to the places that the plugin promises to read.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::host::{Host, InstalledPlugin};
use crate::model::{CONFIG_NAME, ConfigPlace};
use crate::sandbox::Sandbox;
use crate::scenario::{Saved, Step};

/// The config that the steps so far have asked for.
#[derive(Default)]
pub struct ConfigFiles {
    /// The content for the place with the highest priority.
    first: Option<toml::Table>,
    /// The content for all other places.
    lower: Option<toml::Table>,
    /// How an editor has saved the first file.
    saved: Option<Saved>,
    /// Whether the last write named the engine's path.
    names_engine: bool,
}

impl ConfigFiles {
    /// Takes over the config that `step` sets.
    pub fn update(&mut self, step: &Step) {
        if step.config.is_some() {
            self.first.clone_from(&step.config);
            self.saved = step.config_saved;
        }
        if step.lower_config.is_some() {
            self.lower.clone_from(&step.lower_config);
        }
    }

    /// Writes the config to `places`. The path `engine` becomes the value of the key `rsrs`.
    pub fn write(
        &mut self,
        host: &dyn Host,
        sandbox: &Sandbox,
        installed: &InstalledPlugin,
        places: &[ConfigPlace],
        engine: Option<&Path>,
    ) -> io::Result<()> {
        let mut first = self.first.clone();
        if let Some(engine) = engine {
            first.get_or_insert_default().insert("rsrs".into(), engine.display().to_string().into());
        } else if self.names_engine {
            // The file must be written again, even if it is empty, to remove the earlier path.
            first.get_or_insert_default();
        }
        self.names_engine = engine.is_some();

        let mut paths = places.iter().filter_map(|place| path_of(place, host, sandbox, installed));
        if let Some(path) = paths.next()
            && let Some(table) = &first
        {
            sandbox.write(&path, &file_text(table, self.saved))?;
        }
        if let Some(table) = &self.lower {
            for path in paths {
                sandbox.write(&path, &file_text(table, None))?;
            }
        }
        Ok(())
    }
}

/// Returns the path of the config file at `place`, or `None` if this host has no such place.
pub fn path_of(
    place: &ConfigPlace,
    host: &dyn Host,
    sandbox: &Sandbox,
    installed: &InstalledPlugin,
) -> Option<PathBuf> {
    let folder = match place {
        ConfigPlace::Variable => sandbox.world().join("settings"),
        ConfigPlace::Data => installed.data.clone()?,
        ConfigPlace::Root => installed.root.clone(),
        ConfigPlace::InPlugin(path) => return Some(installed.root.join(path)),
        ConfigPlace::InHome(path) => return Some(installed.home.join(path)),
        ConfigPlace::HostFile => return host.importing()?.config_file(installed),
        ConfigPlace::Options => return Some(options_file(sandbox)),
    };
    Some(folder.join(CONFIG_NAME))
}

/// Returns the file for [`ConfigPlace::Options`]. The player reads it, and the host passes the content to the plugin.
pub fn options_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.top.join("options.json")
}

/// Returns `table` as JSON text, saved in the given way.
fn file_text(table: &toml::Table, saved: Option<Saved>) -> String {
    let text = format!("{:#}\n", json!(table));
    match saved {
        None => text,
        Some(Saved::Bom) => format!("\u{feff}{text}"),
        Some(Saved::Crlf) => text.replace('\n', "\r\n"),
        Some(Saved::Broken) => text.chars().take(text.chars().count() / 2).collect(),
    }
}
