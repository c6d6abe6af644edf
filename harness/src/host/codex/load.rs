//! Codex's marketplace, manifest and hook file. One invalid handler makes Codex drop the whole hook file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::manifest;
use crate::host::common::files::{self, Bom, Object};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::{agent_plugins, launch, market, servers, skills};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{
    EndOfTurn, EnginePlace, Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name,
};

pub struct Codex;

const MANIFESTS: &[&str] = &[".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];
const MARKETS: &[&str] = &[".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"];
const REFUSED_MARKET: &str = ".codex-plugin/marketplace.json";
/// The variables of the host's environment that an MCP server inherits.
const SERVER_ENV: &[&str] = &["HOME", "PATH", "TMPDIR", "LANG"];
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
const GRAMMAR: Grammar = Grammar {
    events: None,
    drop_on_error: DropScope::File,
    bom: Bom::Refused,
    inline_wrapper: InlineWrapper::Accepted,
    handler: &read_handler,
};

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
            features: &[Turns, LoneEvents, InheritedEnv, TrustsContent],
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
        if files::first_existing(root, MANIFESTS).is_none()
            && let Ok(portable) = agent_plugins::load(root)
        {
            return Ok(listing.apply_to(portable));
        }
        let (manifest, mut plugin) = files::manifest(root, MANIFESTS)?;
        manifest::check(&manifest, &plugin)?;
        if let Some(listed) = listing.entry_name.as_ref().filter(|listed| **listed != plugin.name) {
            return Err(
                format!("the marketplace lists `{listed}`, but the manifest's `name` is `{}`", plugin.name).into()
            );
        }
        if agent_plugins::load(root).is_ok() {
            plugin.dropped_hooks.push("the host prefers the root `plugin.json`, and then loads no hooks".into());
        } else {
            add_hooks(&mut plugin, root, &manifest);
        }
        plugin.skills = skills::declared_or_default(root, &manifest, unknowns);
        servers::add_undocumented(&mut plugin, root, &manifest);
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".codex/plugins/cache").join(plugin.cache_path())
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

/// Adds the plugin's hooks. A valid `hooks` value in the manifest replaces the default file, even if it names a missing
/// file. An invalid value is ignored.
fn add_hooks(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) {
    let path = |path: &str| files::dot_path_inside(root, path).map(|file| file.display().to_string());
    let declared = match manifest.get("hooks") {
        Some(Value::Object(inline)) if inline.contains_key("hooks") => {
            add_document(plugin, &plugin.manifest.clone(), inline.clone());
            return;
        }
        Some(Value::Object(_)) => Err("its events must be inside a second `hooks` object".to_owned()),
        Some(paths) if paths != DEFAULT_FILE => files::strings(paths)
            .ok_or("it is neither a path, a list of paths nor an object".to_owned())
            .and_then(|paths| paths.iter().map(|one| path(one)).collect()),
        _ => Ok(Vec::new()),
    };
    let mut hook_files = declared.unwrap_or_else(|why| {
        plugin.dropped_hooks.push(format!("the host ignores the manifest's `hooks`: {why}"));
        Vec::new()
    });
    if hook_files.is_empty() && root.join(DEFAULT_FILE).is_file() {
        hook_files.push(DEFAULT_FILE.to_owned());
    }
    for file in hook_files {
        match hook_document(root, &file) {
            Ok(document) => add_document(plugin, &file, document),
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so no hook runs")),
        }
    }
}

/// Adds the hooks of one file. A group without `hooks`, such as a handler in the place of a group, counts as empty. The
/// other groups still run.
fn add_document(plugin: &mut LoadedPlugin, file: &str, mut document: Object) {
    for (event, groups) in document.get_mut("hooks").and_then(Value::as_object_mut).into_iter().flatten() {
        let is_empty = |group: &mut Value| group.is_object() && group.get("hooks").is_none();
        let Some(groups) = groups.as_array_mut() else { continue };
        for _ in groups.extract_if(.., is_empty) {
            plugin.dropped_hooks.push(format!("`{file}`: a {event} group has no `hooks` list, so it runs nothing"));
        }
    }
    GRAMMAR.add_document(plugin, file, &document, Wrapper::Required);
}

fn hook_document(root: &Path, file: &str) -> Result<Object, String> {
    let document = files::object(root, file)?;
    match files::unknown_key(&document, &["description", "hooks"]) {
        Some(key) => {
            Err(format!("`{file}` has the top-level key `{key}`, where only `description` and `hooks` are allowed"))
        }
        None => Ok(document),
    }
}

fn read_handler(hook: &mut Hook, handler: &Object, _: &Object) -> Result<bool, String> {
    let seconds = match handler.get("timeout") {
        None | Some(Value::Null) => DEFAULT_TIMEOUT_SECONDS,
        Some(given) => given.as_u64().ok_or(format!("`timeout` is {given}, not a whole number of seconds"))?,
    };
    hook.timeout_ms = seconds.max(1).saturating_mul(1000);
    hook.background = hook_file::flag(handler, "async")?;
    manifest::check_types(handler, &["statusMessage", "commandWindows"], &[])?;
    hook.context_limit = handler.get("additionalContextLimit").and_then(Value::as_u64);
    Ok(!hook_file::has_blank_command(handler) && hook_file::read_command(hook, handler, &["prompt", "agent"])?)
}
