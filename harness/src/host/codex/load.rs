//! Codex's marketplace, manifest and hook file, which one bad handler takes down whole.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::manifest;
use crate::host::common::files::{self, Bom, Object};
use crate::host::common::hook_file::{self, Cost, DEFAULT_FILE, Grammar, Wrapper};
use crate::host::common::{launch, market, servers, skills};
use crate::host::general::General;
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{
    EndOfTurn, EnginePlace, Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name,
};

pub struct Codex;

const MANIFESTS: &[&str] = &[".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];
const MARKETS: &[&str] = &[".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"];
const REFUSED_MARKET: &str = ".codex-plugin/marketplace.json";
/// What an MCP server gets of a sandbox's environment.
const SERVER_ENV: &[&str] = &["HOME", "PATH", "TMPDIR", "LANG"];
const GRAMMAR: Grammar = Grammar { events: None, fault_costs: Cost::File, bom: Bom::Refused, handler: &read_handler };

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
            || format!("the host does not read `{REFUSED_MARKET}`; it looks for {}", files::listed(MARKETS)),
        )?;
        let listing = market::find(folder, MARKETS)?;
        let root = &folder.join(&listing.subfolder);
        if files::first_existing(root, MANIFESTS).is_none()
            && let Ok(portable) = General.load(root, unknowns)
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
        if General.load(root, unknowns).is_ok() {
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

    /// Only a plugin in Agent Plugins form gets placeholders replaced, or starts in its own root.
    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, unknowns: &Unknowns) -> Launch {
        let mut installed = installed.clone();
        installed
            .env
            .retain(|name, _| SERVER_ENV.contains(&name.as_str()) || server.env_vars.iter().any(|own| own == name));
        if !MANIFESTS.contains(&installed.plugin.manifest.as_str()) {
            return General.launch_server(server, &installed, unknowns);
        }
        let mut launch = launch::server(server, &installed, &installed.project, str::to_owned);
        if server.command.starts_with("./") {
            launch.argv[0] = launch.cwd.join(&server.command).display().to_string();
        }
        launch
    }
}

/// A valid `hooks` in the manifest replaces the default file, even if it names a missing one. An invalid one is ignored.
fn add_hooks(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) {
    let path = |path: &str| files::dotted_inside(root, path).map(|file| file.display().to_string());
    let declared = match manifest.get("hooks") {
        Some(Value::Object(inline)) if inline.contains_key("hooks") => {
            return add_document(plugin, &plugin.manifest.clone(), inline.clone());
        }
        Some(Value::Object(_)) => Err("its events are not inside a further `hooks`".to_owned()),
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

/// A group without `hooks`, such as a handler put in its place, is an empty one and costs the others nothing.
fn add_document(plugin: &mut LoadedPlugin, file: &str, mut document: Object) {
    for (event, groups) in document.get_mut("hooks").and_then(Value::as_object_mut).into_iter().flatten() {
        let is_empty = |group: &mut Value| group.is_object() && group.get("hooks").is_none();
        for _ in groups.as_array_mut().into_iter().flat_map(|groups| groups.extract_if(.., is_empty)) {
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
    let seconds = handler
        .get("timeout")
        .filter(|given| !given.is_null())
        .map(|given| given.as_u64().ok_or(format!("`timeout` is {given}, not a whole number of seconds")));
    hook.timeout_ms = seconds.transpose()?.unwrap_or(600).max(1).saturating_mul(1000);
    hook.background = hook_file::flag(handler, "async")?;
    let is_text = |key: &str| handler.get(key).is_none_or(|value| value.is_string() || value.is_null());
    for key in ["statusMessage", "commandWindows"] {
        files::require(is_text(key), || format!("`{key}` is not a string"))?;
    }
    hook.context_limit = handler.get("additionalContextLimit").and_then(Value::as_u64);
    Ok(!hook_file::has_blank_command(handler) && hook_file::read_command(hook, handler, &["prompt", "agent"])?)
}
