//! MiniMax Code's manifests. If a plugin breaks any rule, MiniMax ignores the whole plugin without a message.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::layout::{Layout, MANIFESTS};
use super::{handlers, other_layouts, own_layout, reading, servers, tree};
use crate::host::common::files::{self, Bom, require};
use crate::host::common::reply::js_trim;
use crate::host::common::{agent_plugins, unsettled};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{
    ConfigKey, ConfigPlace, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, Server, Store,
    folder_name,
};

pub struct MiniMax;

pub(crate) const OWN_MANIFEST: &str = ".minimax-plugin/plugin.json";

impl Host for MiniMax {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "minimax",
            name: "MiniMax Code",
            programs: &["mcode"],
            evidence: Evidence::Run,
            version: "0.9.3",
            marker_files: &[OWN_MANIFEST],
            features: &[
                Feature::Turns,
                Feature::LoneEvents,
                Feature::RestartsSession,
                Feature::Subagents,
                Feature::TaskNotifications,
                Feature::McpHandshakeOnly,
                Feature::NoInjectTarget,
                Feature::ReadOnlyCopy,
            ],
        }
    }

    fn promises(&self) -> Promises {
        let mut promises = Promises::common(Store::Write, "RESPIRE_BIN");
        promises.config_keys.extend([ConfigKey::StoreForce, ConfigKey::SemanticTimeoutMs]);
        promises.engine_places.retain(|place| *place != EnginePlace::Variable);
        let config_places = vec![ConfigPlace::Data, ConfigPlace::Root];
        Promises { config_places, skill_token: true, fallback: true, budgets: true, mcp: true, ..promises }
    }

    fn load(&self, root: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let portable = agent_plugins::load_with(root, Bom::Skipped);
        tree::check(root, portable.is_err() && root.join(OWN_MANIFEST).is_file())?;
        if let Ok(mut portable) = portable {
            portable
                .dropped_hooks
                .push("the host prefers the root `plugin.json` to any other manifest, and then loads no hooks".into());
            return Ok(portable);
        }
        let (manifest, mut plugin) = files::manifest_with(root, &MANIFESTS, Bom::Skipped)?;
        reading::require_utf8(root, Path::new(&plugin.manifest))?;
        plugin.name = js_trim(&plugin.name).to_owned();
        match Layout::of(&plugin) {
            Layout::Own => own_layout::add_parts(&mut plugin, root, &manifest, unknowns)?,
            Layout::Claude | Layout::Codex => other_layouts::add_parts(&mut plugin, root, &manifest)?,
        }
        let has_module = handlers::add(&mut plugin, root, &manifest);
        if has_module {
            unsettled::doubt("the `modules` of a hook file", unknowns)?;
        }
        let declares = |key: &str| manifest.get(key).and_then(Value::as_array).is_some_and(|list| !list.is_empty());
        let has_valid_part = ["apps", "mcpServers", "agents", "hostBindings"].into_iter().any(declares)
            || has_module
            || !plugin.hooks.is_empty()
            || !plugin.other_hooks.is_empty()
            || !plugin.servers.is_empty()
            || plugin.skills.iter().any(|skill| skill.unlisted.is_none());
        require(has_valid_part, || {
            [&["it has no valid skill, server or hook".to_owned()], &plugin.dropped_hooks[..]].concat().join("; ")
        })?;
        Ok(plugin)
    }

    fn root(&self, _: &LoadedPlugin) -> PathBuf {
        format!(".minimax/v2/plugin-hook-cache/sha256-tree-v1-{}", "5e".repeat(32)).into()
    }

    fn finish_install(&self, root: &Path) -> std::io::Result<()> {
        tree::make_executable(root)
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".minimax/v2/plugin-data/hooks").join(folder_name(&plugin.name.to_lowercase())))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        if MANIFESTS.contains(&installed.plugin.manifest.as_str()) {
            servers::launch(server, installed)
        } else {
            agent_plugins::launch_server(server, installed)
        }
    }
}
