//! WorkBuddy's marketplace, manifest and hook files. The installation reports success even if they are invalid.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hooks::PREFIXES;
use crate::host::common::files::{self, Bom, Object};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::{launch, market, matcher, servers, skills};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name};

pub struct WorkBuddy;

pub(super) const VERSION: &str = "2.163.0";
pub(crate) const MANIFESTS: &[&str] =
    &[".codebuddy-plugin/plugin.json", ".workbuddy-plugin/plugin.json", ".claude-plugin/plugin.json"];
pub(crate) const MARKETS: &[&str] =
    &[".codebuddy-plugin/marketplace.json", ".workbuddy-plugin/marketplace.json", ".claude-plugin/marketplace.json"];
const DEFAULT_TIMEOUT_MS: u64 = 60_000;
const GRAMMAR: Grammar = Grammar {
    events: None,
    drop_on_error: DropScope::File,
    bom: Bom::Refused,
    inline_wrapper: InlineWrapper::Rejected,
    handler: &read_handler,
};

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
        files::require_name(&plugin, "^[A-Za-z0-9][-A-Za-z0-9._]*$")?;
        files::require(!manifest.get("version").is_some_and(Value::is_number), || "`version` must be a string".into())?;
        let declared = manifest.get("hooks").map_or(&[][..], files::one_or_many);
        for entry in declared {
            GRAMMAR.add_declared(&mut plugin, root, entry, Wrapper::Optional, unknowns);
        }
        let names_default = declared
            .iter()
            .filter_map(|entry| files::inside(root, entry.as_str()?))
            .any(|path| path == Path::new(DEFAULT_FILE));
        if root.join(DEFAULT_FILE).is_file() && !names_default {
            GRAMMAR.add_file(&mut plugin, root, DEFAULT_FILE, Wrapper::Optional);
        }
        let named = manifest.get("skills").and_then(files::strings).unwrap_or_default();
        let folders: Vec<_> =
            named.into_iter().chain(["skills"]).filter_map(|path| files::inside(root, path)).collect();
        plugin.skills = skills::in_folders(root, &folders, unknowns);
        servers::add_undocumented(&mut plugin, root, &manifest);
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        let version = plugin.version.clone().or_else(|| Some("unknown".to_owned()));
        Path::new(".codebuddy/plugins/cache").join(LoadedPlugin { version, ..plugin.clone() }.cache_path())
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".codebuddy/plugins/data").join(folder_name(&format!(
            "{}-{}",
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

/// Reads one handler. WorkBuddy ignores `async` and `once`. A timeout of 0 means the default, and a negative timeout
/// expires at once.
fn read_handler(hook: &mut Hook, handler: &Object, group: &Object) -> Result<bool, String> {
    matcher::refuse_null(group)?;
    hook.timeout_ms = match handler.get("timeout").and_then(Value::as_f64) {
        Some(0.0) => DEFAULT_TIMEOUT_MS,
        Some(..0.0) => 1,
        _ => hook_file::positive_timeout(handler, "timeout", 1000.0)?.unwrap_or(DEFAULT_TIMEOUT_MS),
    };
    hook.shell = files::string(handler, "shell").map(str::to_owned);
    hook.condition = files::string(handler, "if").map(str::to_owned);
    Ok(!hook_file::has_blank_command(handler) && hook_file::read_command(hook, handler, &["prompt", "agent", "http"])?)
}
