//! Codex's marketplace, manifest and hook file, which one bad handler takes down whole.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::general::General;
use crate::host::kit::files::{self, Object};
use crate::host::kit::hook_file::{self, Cost, DEFAULT_FILE, Grammar, Wrapper};
use crate::host::kit::{launch, market, servers, skills};
use crate::host::loaded::folder_name;
use crate::host::{Doubts, Evidence, Facts, Feature, Hook, HookHost, Host, Launch, LoadError, Loaded, Server, Site};
use crate::play::live::LiveHost;
use crate::plugin::{EndOfTurn, EnginePlace, Promises, Store};

pub struct Codex;

const MANIFESTS: &[&str] = &[".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];
const MARKETS: &[&str] = &[".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"];
const REFUSED_MARKET: &str = ".codex-plugin/marketplace.json";
/// What an MCP server gets of a sandbox's environment.
const SERVER_ENV: &[&str] = &["HOME", "PATH", "TMPDIR", "LANG"];
const GRAMMAR: Grammar = Grammar { events: None, fault_costs: Cost::File, handler: &read_handler };

impl Host for Codex {
    fn facts(&self) -> &'static Facts {
        use Feature::*;
        &Facts {
            id: "codex",
            name: "Codex",
            evidence: Evidence::Run,
            version: "0.177.4",
            signs: &[".codex-plugin/plugin.json", ".agents/plugins/marketplace.json"],
            features: &[Turns, LoneEvents, InheritedEnv, TrustsContent, BareHandOff],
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

    fn load(&self, folder: &Path, doubts: &Doubts) -> Result<Loaded, LoadError> {
        files::require(
            files::first_existing(folder, MARKETS).is_some() || !folder.join(REFUSED_MARKET).is_file(),
            || format!("the host does not read `{REFUSED_MARKET}`; it looks for {}", files::listed(MARKETS)),
        )?;
        let listing = market::find(folder, MARKETS)?;
        let root = &folder.join(&listing.subfolder);
        if files::first_existing(root, MANIFESTS).is_none()
            && let Ok(portable) = General.load(root, doubts)
        {
            return Ok(listing.apply_to(portable));
        }
        let (manifest, mut plugin) = files::manifest(root, MANIFESTS)?;
        files::require_name(&plugin, ".")?;
        if let Some(listed) = listing.entry_name.as_ref().filter(|listed| **listed != plugin.name) {
            return Err(
                format!("the marketplace lists `{listed}`, but the manifest's `name` is `{}`", plugin.name).into()
            );
        }
        match hook_document(root, &manifest, &plugin.manifest) {
            _ if General.load(root, doubts).is_ok() => {
                plugin.dropped_hooks.push("the host prefers the root `plugin.json`, and then loads no hooks".into());
            }
            Ok(Some((file, document))) => GRAMMAR.add_document(&mut plugin, &file, &document, Wrapper::Required),
            Ok(None) => {}
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so no hook runs")),
        }
        plugin.skills = skills::declared_or_default(root, &manifest, doubts);
        servers::add_undocumented(&mut plugin, root, &manifest);
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &Loaded) -> PathBuf {
        Path::new(".codex/plugins/cache").join(plugin.cache_path())
    }

    fn data(&self, plugin: &Loaded) -> Option<PathBuf> {
        Some(Path::new(".codex/plugins/data").join(folder_name(&format!("{}-{}", plugin.name, plugin.market_name()))))
    }

    fn live(&self) -> Option<&dyn LiveHost> {
        Some(self)
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    /// Only a plugin in Agent Plugins form gets placeholders replaced, or starts in its own root.
    fn launch_server(&self, server: &Server, site: &Site, doubts: &Doubts) -> Launch {
        let mut site = site.clone();
        site.env.retain(|name, _| SERVER_ENV.contains(&name.as_str()) || server.env_vars.iter().any(|own| own == name));
        if !MANIFESTS.contains(&site.plugin.manifest.as_str()) {
            return General.launch_server(server, &site, doubts);
        }
        let mut launch = launch::server(server, &site, &site.project, str::to_owned);
        if server.command.starts_with("./") {
            launch.argv[0] = launch.cwd.join(&server.command).display().to_string();
        }
        launch
    }
}

/// The manifest's `hooks` replaces the default file; there is no falling back.
fn hook_document(root: &Path, manifest: &Object, manifest_file: &str) -> Result<Option<(String, Object)>, String> {
    let file = match manifest.get("hooks") {
        Some(Value::Object(inline)) => return Ok(Some((manifest_file.to_owned(), inline.clone()))),
        Some(Value::String(path)) => files::dotted_inside(root, path)?.display().to_string(),
        Some(_) => return Err("the manifest's `hooks` is neither a path nor an object".to_owned()),
        None if root.join(DEFAULT_FILE).is_file() => DEFAULT_FILE.to_owned(),
        None => return Ok(None),
    };
    let document = files::object(root, &file)?;
    match files::unknown_key(&document, &["description", "hooks"]) {
        Some(key) => {
            Err(format!("`{file}` has the top-level key `{key}`, where only `description` and `hooks` are allowed"))
        }
        None => Ok(Some((file, document))),
    }
}

fn read_handler(hook: &mut Hook, handler: &Object, _: &Object) -> Result<bool, String> {
    let seconds = handler
        .get("timeout")
        .map(|given| given.as_u64().ok_or(format!("`timeout` is {given}, not a whole number of seconds")));
    hook.timeout_ms = seconds.transpose()?.unwrap_or(600).max(1).saturating_mul(1000);
    hook.background = hook_file::is_true(handler, "async");
    hook.context_limit = handler.get("additionalContextLimit").and_then(Value::as_u64);
    hook_file::read_command(hook, handler, &["prompt", "agent"])
}
