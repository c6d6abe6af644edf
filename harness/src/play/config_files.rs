//! The plugin's `respire.config.json`, written to the places that it promises to read.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::host::{Host, InstalledPlugin};
use crate::model::{CONFIG_NAME, ConfigPlace};
use crate::sandbox::Sandbox;
use crate::scenario::{Saved, Step};

#[derive(Default)]
pub struct ConfigFiles {
    first: Option<toml::Table>,
    lower: Option<toml::Table>,
    saved: Option<Saved>,
    names_engine: bool,
}

impl ConfigFiles {
    pub fn update(&mut self, step: &Step) {
        if step.config.is_some() {
            (self.first, self.saved) = (step.config.clone(), step.config_saved);
        }
        if step.lower_config.is_some() {
            self.lower.clone_from(&step.lower_config);
        }
    }

    /// `engine` goes into the key `rsrs`.
    pub fn write(
        &mut self,
        host: &dyn Host,
        sandbox: &Sandbox,
        installed: &InstalledPlugin,
        places: &[ConfigPlace],
        engine: Option<&Path>,
    ) -> io::Result<()> {
        let named_before = std::mem::replace(&mut self.names_engine, engine.is_some());
        let mut first = self.first.clone().or((named_before || self.names_engine).then(toml::Table::new));
        if let (Some(table), Some(engine)) = (&mut first, engine) {
            table.insert("rsrs".into(), engine.display().to_string().into());
        }
        for (rank, path) in places.iter().filter_map(|place| path_of(place, host, sandbox, installed)).enumerate() {
            let (table, saved) = if rank == 0 { (&first, self.saved) } else { (&self.lower, None) };
            table.as_ref().map_or(Ok(()), |table| sandbox.write(&path, &as_saved(table, saved)))?;
        }
        Ok(())
    }
}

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

/// Read by the player, which has the host hand its content over.
pub fn options_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.top.join("options.json")
}

fn as_saved(table: &toml::Table, saved: Option<Saved>) -> String {
    let text = format!("{:#}\n", json!(table));
    match saved {
        None => text,
        Some(Saved::Bom) => format!("\u{feff}{text}"),
        Some(Saved::Crlf) => text.replace('\n', "\r\n"),
        Some(Saved::Broken) => text.chars().take(text.chars().count() / 2).collect(),
    }
}
