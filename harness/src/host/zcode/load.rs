//! ZCode's marketplace, manifest and hook files.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::servers;
use crate::host::common::files::{self, Bom, Object};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::{market, skills};
use crate::host::interface::usual_promises_for;
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::EngineKind;
use crate::model::{Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name};

pub struct ZCode;

const MANIFESTS: &[&str] = &[".zcode-plugin/plugin.json", ".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];
const GRAMMAR: Grammar = Grammar {
    events: Some(&[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PermissionRequest",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
    ]),
    drop_on_error: DropScope::Group,
    bom: Bom::Refused,
    inline_wrapper: InlineWrapper::Unknown,
    handler: &read_handler,
};

impl Host for ZCode {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "zcode",
            name: "ZCode",
            programs: &["zcode"],
            evidence: Evidence::Source,
            version: "commit a4b4445",
            marker_files: &[".zcode-plugin/plugin.json"],
            features: &[
                Feature::Turns,
                Feature::LoneEvents,
                Feature::InheritedEnv,
                Feature::RestartsSession,
                Feature::Rollout,
            ],
        }
    }

    fn promises(&self) -> Promises {
        Promises::common(Store::WriteOrHandOff, "RESPIRE_BIN")
    }

    fn promises_for(&self, engine: EngineKind) -> Option<Promises> {
        let usual = usual_promises_for(self.promises(), engine)?;
        // On ZCode, a plugin that captures turns also commits each turn, and redirects reads of the engine's URIs.
        Some(Promises { commits_each_turn: usual.capture, redirect: usual.capture, ..usual })
    }

    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let listing = market::find(folder, &[".claude-plugin/marketplace.json", "marketplace.json"])?;
        if let Some(kind @ ("npm" | "pip")) = listing.remote.as_deref() {
            return Err(format!("the host refuses a marketplace entry whose source is `{kind}`").into());
        }
        let root = &folder.join(&listing.subfolder);
        let (manifest, mut plugin) = files::manifest(root, MANIFESTS)?;
        files::require_name(&plugin, "^[a-z0-9][a-z0-9._-]{0,127}$")?;
        let has_default = root.join(DEFAULT_FILE).is_file();
        if has_default {
            GRAMMAR.add_file(&mut plugin, root, DEFAULT_FILE, Wrapper::Required);
        }
        for declared in manifest.get("hooks").map_or(&[][..], files::one_or_many) {
            match declared {
                Value::String(path) if has_default && files::inside(root, path) == Some(DEFAULT_FILE.into()) => {}
                other => GRAMMAR.add_declared(&mut plugin, root, other, Wrapper::Required, unknowns),
            }
        }
        let skill_folders = skills::declared_or_default_folders(root, &manifest, unknowns);
        plugin.skills = skills::in_folders_if(root, &skill_folders, super::skill::check);
        servers::add(&mut plugin, root, &manifest);
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".zcode/cli/plugins/cache").join(plugin.cache_path())
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".zcode/cli/plugins/data").join(folder_name(&format!(
            "{}@{}",
            plugin.name,
            plugin.market_name()
        ))))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        servers::launch(server, installed)
    }
}

fn read_handler(hook: &mut Hook, handler: &Object, _: &Object) -> Result<bool, String> {
    let mut timeout_ms = hook_file::positive_timeout(handler, "timeoutMs", 1.0)?;
    if files::string(handler, "type") == Some("process") {
        hook_file::read_program(hook, handler)?;
        hook.args = Some(hook_file::string_list(handler, "args").unwrap_or_default());
    } else {
        hook_file::read_command(hook, handler, &[])?;
        timeout_ms = timeout_ms.or(hook_file::positive_timeout(handler, "timeout", 1000.0)?);
        hook.background = hook_file::is_true(handler, "async");
        hook.shell = files::string(handler, "shell").map(str::to_owned);
    }
    hook.timeout_ms = timeout_ms.unwrap_or(60_000);
    hook.denies_on_error = files::string(handler, "onError") == Some("deny");
    Ok(handler.get("enabled") != Some(&Value::Bool(false)))
}
