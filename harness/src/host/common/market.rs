//! The search for the plugin in a folder that may be a marketplace.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, Bom};
use crate::host::LoadError;
use crate::model::LoadedPlugin;

/// The place of a plugin according to its marketplace. The default value stands for a folder without a marketplace.
#[derive(Debug, Default)]
pub struct Listing {
    pub subfolder: PathBuf,
    pub market: Option<String>,
    pub entry_name: Option<String>,
    /// The kind of source, such as `npm`, when the entry is not local.
    pub remote: Option<String>,
}

/// Finds the plugin through the first of `market_files` that exists in `folder`.
pub fn find(folder: &Path, market_files: &[&'static str]) -> Result<Listing, LoadError> {
    find_with(folder, market_files, Bom::Refused)
}

pub fn find_with(folder: &Path, market_files: &[&'static str], bom: Bom) -> Result<Listing, LoadError> {
    let Some(file) = files::first_existing(folder, market_files) else { return Ok(Listing::default()) };
    let market = files::object_with(folder, file, bom)?;
    let entries = market.get("plugins").and_then(Value::as_array).filter(|entries| !entries.is_empty());
    let entries = entries.ok_or_else(|| format!("`{file}` has no `plugins` list"))?;
    let name = files::string(&market, "name").ok_or_else(|| format!("`{file}` has no `name`"))?;
    let mut local = Vec::new();
    for entry in entries {
        let Some(path) = local_path(&entry["source"]) else { continue };
        let subfolder = files::inside(folder, path).filter(|subfolder| folder.join(subfolder).is_dir());
        local.push(Listing {
            subfolder: subfolder.ok_or_else(|| {
                format!("`{file}` names the source `{path}`, which is not a folder inside the marketplace")
            })?,
            market: Some(name.to_owned()),
            entry_name: entry["name"].as_str().map(str::to_owned),
            remote: None,
        });
    }
    if let Some(top) = local.iter().position(|listing| listing.subfolder == Path::new("")) {
        return Ok(local.swap_remove(top));
    }
    if local.len() > 1 {
        return Err(LoadError::SeveralPlugins(
            local.iter().map(|listing| folder.join(&listing.subfolder).display().to_string()).collect(),
        ));
    }
    if let Some(listing) = local.pop() {
        return Ok(listing);
    }
    let remote = entries[0]["source"]["source"].as_str().map(str::to_owned);
    Ok(Listing { remote, ..Listing::default() })
}

/// Does the same as [`find`], but ignores the marketplace file if `folder` itself has a manifest.
pub fn find_unless_plugin(
    folder: &Path,
    market_files: &[&'static str],
    manifests: &[&'static str],
) -> Result<Listing, LoadError> {
    if files::first_existing(folder, manifests).is_some() { Ok(Listing::default()) } else { find(folder, market_files) }
}

fn local_path(source: &Value) -> Option<&str> {
    let local_object = matches!(source["source"].as_str(), Some("local" | "directory"));
    let path = if local_object { &source["path"] } else { source };
    path.as_str().filter(|path| !path.contains("://") && !path.starts_with("git@"))
}

impl Listing {
    pub fn apply_to(self, plugin: LoadedPlugin) -> LoadedPlugin {
        LoadedPlugin { subfolder: self.subfolder, market: self.market, ..plugin }
    }
}
