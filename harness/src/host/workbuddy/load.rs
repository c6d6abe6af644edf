//! WorkBuddy's marketplace and manifest. The installation reports success even if they are invalid.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hook_files::HookReader;
use super::hooks::PREFIXES;
use super::options::Options;
use super::output::is_truthy;
use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::{launch, market, servers, skills, unsettled};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{Evidence, Feature, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name};

pub struct WorkBuddy;

pub(super) const VERSION: &str = "2.163.0";
pub(crate) const MANIFESTS: &[&str] =
    &[".codebuddy-plugin/plugin.json", ".workbuddy-plugin/plugin.json", ".claude-plugin/plugin.json"];
pub(crate) const MARKETS: &[&str] =
    &[".codebuddy-plugin/marketplace.json", ".workbuddy-plugin/marketplace.json", ".claude-plugin/marketplace.json"];
/// The name of a plugin that has none in its manifest and is in no marketplace.
const UNNAMED: &str = "plugin";

impl Host for WorkBuddy {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "workbuddy",
            name: "WorkBuddy (CodeBuddy Code CLI)",
            programs: &["codebuddy", "cbc", "workbuddy"],
            evidence: Evidence::Run,
            version: VERSION,
            marker_files: const { &[MANIFESTS[0], MANIFESTS[1], MARKETS[0], MARKETS[1]] },
            features: &[
                Feature::Turns,
                Feature::LoneEvents,
                Feature::RestartsSession,
                Feature::MuteCompactionStart,
                Feature::Subagents,
                Feature::TaskNotifications,
                Feature::McpHandshakeOnly,
                Feature::InheritedEnv,
                Feature::RefiredPrompt,
                Feature::OneLinePrompt,
            ],
        }
    }

    fn promises(&self) -> Promises {
        Promises::common(Store::WriteOrHandOff, "RESPITE_RSRS")
    }

    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let listing = market::find_with(folder, MARKETS, Bom::Skipped)?;
        let root = &folder.join(&listing.subfolder);
        let (manifest, mut plugin) = files::manifest_with(root, MANIFESTS, Bom::Skipped)?;
        if !manifest.contains_key("name") {
            plugin.name = listing.entry_name.clone().unwrap_or_else(|| UNNAMED.to_owned());
        }
        check_manifest(&manifest, &plugin, unknowns)?;
        let options = Options::read(&manifest)?;
        HookReader { root, options: &options, unknowns }.add_hooks(&mut plugin, &manifest);
        let named = manifest.get("skills").and_then(files::strings).unwrap_or_default();
        let folders: Vec<_> =
            named.into_iter().chain(["skills"]).filter_map(|path| files::inside(root, path)).collect();
        plugin.skills = skills::in_folders_if(root, &folders, |document| match &document.yaml_error {
            Some(error) => Err(format!("the host gives the model only its name, because {error}")),
            None => document.check_listable(unknowns),
        });
        servers::add_undocumented(&mut plugin, root, &manifest);
        for server in &mut plugin.servers {
            for text in [&mut server.command].into_iter().chain(&mut server.args).chain(server.env.values_mut()) {
                if let Ok(replaced) = options.substitute(text) {
                    *text = replaced;
                }
            }
        }
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        let version = plugin.version.as_deref().filter(|version| !version.is_empty()).unwrap_or("unknown");
        let version: Vec<String> = version.split('.').map(plain_name).collect();
        let folders = [plain_name(plugin.market_name()), plain_name(&plugin.name), folder_name(&version.join("."))];
        Path::new(".codebuddy/plugins/cache").join(PathBuf::from_iter(folders))
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".codebuddy/plugins/data").join(plain_name(&format!(
            "{}@{}",
            plugin.name,
            plugin.market_name()
        ))))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        let variables = launch::path_variables(PREFIXES, installed);
        launch::server_with_variables(server, installed, &installed.project, variables)
    }
}

fn check_manifest(manifest: &Object, plugin: &LoadedPlugin, unknowns: &Unknowns) -> Result<(), String> {
    files::require_name(plugin, "^[A-Za-z0-9][-A-Za-z0-9._]*$")?;
    files::check_field(manifest, "version", |version| version.is_string() || !is_truthy(version), "a string")?;
    require(manifest.get("defaultEnabled") != Some(&Value::Bool(false)), || {
        "`defaultEnabled` is `false`, so the host installs the plugin switched off and nothing runs".to_owned()
    })?;
    // The plugin runs only if the user's marketplaces have the plugins that it depends on.
    let is_empty = |names: &Value| names.get(0).is_none() && names.as_str().is_none_or(str::is_empty);
    unsettled::value(manifest, "dependencies", is_empty, unknowns)?;
    // The manifest's keys replace those of the marketplace's entry, and this one says where the plugin is.
    unsettled::value(manifest, "source", |_| false, unknowns)
}

/// Replaces each character that WorkBuddy does not allow in the name of a folder.
fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}
