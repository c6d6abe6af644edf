//! A script's answer to `inspect`: what the host finds in a plugin's folder.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::host::DescribedHost;
use crate::host::common::files::{self, Object};
use crate::host::common::{servers, skills};
use crate::host::{Host, Unknowns};
use crate::model::{Event, Hook, LoadedPlugin};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with keys such as `hooks` or `refused`")]
pub struct Inspection {
    /// Why the host does not load the plugin at all.
    refused: Option<String>,
    name: Option<String>,
    version: Option<String>,
    hooks: Vec<DeclaredHook>,
    dropped_hooks: Vec<String>,
    standing_text: Vec<String>,
    skill_folders: Vec<String>,
    servers: Object,
    dropped_servers: Vec<String>,
    requirements: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `event`, `command` and `timeout_ms`")]
struct DeclaredHook {
    event: String,
    command: String,
    timeout_ms: f64,
    args: Option<Vec<String>>,
    matcher: Option<String>,
    windows_command: Option<String>,
    #[serde(default)]
    background: bool,
    file: Option<String>,
    #[serde(default)]
    extra: Value,
}

impl DescribedHost {
    /// Returns the file that identifies the plugin in `root`, or why the host refuses the folder.
    pub fn manifest_in(&self, root: &Path) -> Result<&'static str, String> {
        let markers = self.info().marker_files;
        let missing = || format!("no manifest: the host looks for {}", files::quoted_list(markers));
        files::first_existing(root, markers).ok_or_else(missing)
    }
}

impl Inspection {
    /// Returns the plugin in `root` as `host` has loaded it, or why the host refuses it.
    pub fn into_plugin(self, host: &DescribedHost, root: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, String> {
        if let Some(why) = self.refused {
            return Err(why);
        }
        let skill_folders: Vec<PathBuf> =
            self.skill_folders.iter().filter_map(|path| files::inside(root, path)).collect();
        let mut plugin = LoadedPlugin {
            name: self.name.filter(|name| !name.is_empty()).unwrap_or("plugin".to_owned()),
            version: self.version,
            manifest: host.manifest_in(root)?.to_owned(),
            dropped_hooks: self.dropped_hooks,
            standing_text: self.standing_text,
            dropped_servers: self.dropped_servers,
            requirements: self.requirements,
            ..LoadedPlugin::default()
        };
        // A host without skills does not mind those that a plugin ships for other hosts.
        if !skill_folders.is_empty() {
            plugin.skills = skills::in_folders(root, &skill_folders, unknowns);
        }
        servers::add(&mut plugin, &self.servers, |_, _| Ok(()));
        for declared in self.hooks {
            declared.add_to(&mut plugin, host);
        }
        // The hooks on a prompt run before those on its first request.
        plugin.hooks.sort_by_key(|hook| host.moment_of(hook));
        Ok(plugin)
    }
}

impl DeclaredHook {
    fn add_to(self, plugin: &mut LoadedPlugin, host: &DescribedHost) {
        let Some(moment) = host.description().moment_of(&self.event) else {
            plugin.dropped_hooks.push(format!(
                "{} has no event `{}`, so its hook never runs",
                host.info().name,
                self.event
            ));
            return;
        };
        let hook = Hook {
            event: moment.event(),
            host_event: Some(self.event.clone()),
            command: self.command,
            args: self.args,
            matcher: self.matcher,
            windows_command: self.windows_command,
            timeout_ms: self.timeout_ms as u64,
            background: self.background,
            file: self.file.unwrap_or(plugin.manifest.clone()),
            extra: self.extra,
            ..Hook::default()
        };
        if Event::ALL.contains(&hook.event) {
            plugin.hooks.push(hook);
        } else {
            plugin.other_hooks.push((self.event, hook));
        }
    }
}
