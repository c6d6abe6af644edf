//! How Codex finds a plugin in a marketplace, loads it and installs it.

use std::path::{Path, PathBuf};

use super::install::{is_behind_link, remove_links};
use super::{hook_files, manifest};
use crate::host::common::files::{self, Object};
use crate::host::common::hook_file::DEFAULT_FILE;
use crate::host::common::market::Listing;
use crate::host::common::{agent_plugins, launch, market, servers, skills, unsettled};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{
    EndOfTurn, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name,
};

pub struct Codex;

const MANIFESTS: &[&str] = &[".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"];
const PORTABLE_MANIFEST: &str = "plugin.json";
const MARKETS: &[&str] = &[".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"];
const REFUSED_MARKET: &str = ".codex-plugin/marketplace.json";
/// The variables of the host's environment that an MCP server inherits.
const SERVER_ENV: &[&str] = &["HOME", "PATH", "TMPDIR", "LANG"];

impl Host for Codex {
    fn info(&self) -> &'static HostInfo {
        use Feature::*;
        &HostInfo {
            id: "codex",
            name: "Codex",
            programs: &["codex"],
            evidence: Evidence::Run,
            version: "0.177.4",
            marker_files: &[".codex-plugin/plugin.json", ".agents/plugins/marketplace.json"],
            features: &[Turns, LoneEvents, InheritedEnv, TrustsContent, RestartsSession, Subagents, McpHandshakeOnly],
        }
    }

    fn promises(&self) -> Promises {
        Promises {
            store: Store::WriteOrHandOff,
            end_of_turn: EndOfTurn::ContinuesOrBackground,
            titles_only: true,
            engine_places: vec![EnginePlace::Variable, EnginePlace::Path],
            engine_variable: "RESPIRE_RSRS_PATH".into(),
            ..Promises::default()
        }
    }

    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        files::require(
            files::first_existing(folder, MARKETS).is_some() || !folder.join(REFUSED_MARKET).is_file(),
            || format!("the host does not read `{REFUSED_MARKET}`; it looks for {}", files::quoted_list(MARKETS)),
        )?;
        let listing = market::find(folder, MARKETS)?;
        let root = &folder.join(&listing.subfolder);
        let found = files::first_existing(root, MANIFESTS);
        let link = [PORTABLE_MANIFEST].into_iter().chain(found).find(|file| is_behind_link(root, file));
        if found.is_none()
            && link.is_none()
            && let Ok(portable) = agent_plugins::load(root)
        {
            return Ok(listing.apply_to(portable));
        }
        let read = match link {
            Some(file) => Err(format!("`{file}` is behind a link, which the host does not follow")),
            None => files::manifest(root, MANIFESTS),
        };
        let (manifest, mut plugin) = match read {
            Err(why) if found.is_none() || link.is_some() => return without_manifest(root, listing, why, unknowns),
            read => read?,
        };
        manifest::check(root, &manifest, &plugin, unknowns)?;
        if let Some(listed) = listing.entry_name.as_ref().filter(|listed| **listed != plugin.name) {
            return Err(
                format!("the marketplace lists `{listed}`, but the manifest's `name` is `{}`", plugin.name).into()
            );
        }
        add_parts(&mut plugin, root, &manifest, unknowns);
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        let version = Some(plugin.version.as_deref().map_or("local", str::trim).to_owned());
        Path::new(".codex/plugins/cache").join(LoadedPlugin { version, ..plugin.clone() }.cache_path())
    }

    fn finish_install(&self, root: &Path) -> std::io::Result<()> {
        remove_links(root)
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".codex/plugins/data").join(folder_name(&format!("{}-{}", plugin.name, plugin.market_name()))))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    /// Returns the server's process. Only a plugin in the Agent Plugins format has its placeholders replaced and starts
    /// in its own root.
    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        let mut installed = installed.clone();
        installed
            .env
            .retain(|name, _| SERVER_ENV.contains(&name.as_str()) || server.env_vars.iter().any(|own| own == name));
        if !MANIFESTS.contains(&installed.plugin.manifest.as_str()) {
            return agent_plugins::launch_server(server, &installed);
        }
        let mut launch = launch::server(server, &installed, &installed.project, str::to_owned);
        if server.command.starts_with("./") {
            launch.argv[0] = launch.cwd.join(&server.command).display().to_string();
        }
        launch
    }
}

/// Adds the hooks, skills and servers.
fn add_parts(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object, unknowns: &Unknowns) {
    if has_portable_manifest(root) {
        plugin.dropped_hooks.push("the host prefers the root `plugin.json`, and then loads no hooks".into());
    } else {
        hook_files::add_hooks(plugin, root, manifest, unknowns);
    }
    plugin.skills = skills::declared_or_default(root, manifest, unknowns);
    for skill in plugin.skills.iter_mut().filter(|skill| is_behind_link(root, &skill.path)) {
        skill.unlisted = Some("it is behind a link, and links are not installed".to_owned());
    }
    servers::add_undocumented(plugin, root, manifest);
}

/// Loads a plugin in which Codex finds no manifest. Codex makes one from the marketplace's entry if that entry says
/// enough, and otherwise refuses the plugin.
fn without_manifest(
    root: &Path,
    listing: Listing,
    why: String,
    unknowns: &Unknowns,
) -> Result<LoadedPlugin, LoadError> {
    let may_load = root.join(DEFAULT_FILE).is_file() && !has_portable_manifest(root);
    if !may_load || unsettled::doubt("a plugin that only its marketplace describes", unknowns).is_err() {
        return Err(why.into());
    }
    let name = listing.entry_name.clone().unwrap_or_else(|| "plugin".to_owned());
    let mut plugin = LoadedPlugin { name, manifest: MANIFESTS[0].to_owned(), ..LoadedPlugin::default() };
    add_parts(&mut plugin, root, &Object::new(), unknowns);
    Ok(listing.apply_to(plugin))
}

/// Whether the root `plugin.json` claims to be in the Agent Plugins format, in any version.
fn has_portable_manifest(root: &Path) -> bool {
    let manifest = files::object(root, PORTABLE_MANIFEST).unwrap_or_default();
    files::string(&manifest, "$schema").is_some_and(|schema| schema.starts_with("https://agent-plugins.org/schemas/"))
}
