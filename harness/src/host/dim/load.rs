//! The manifest and hook file of Dim 0.5. Only the forms that existing plugins use are known to load.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::common::files::{self, Bom, Object};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::{market, servers, skills};
use crate::host::{HookHost, Host, LoadError, Unknowns};
use crate::model::{ConfigKey, Event, Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Store, folder_name};

pub struct Dim;

const MANIFESTS: &[&str] = &[".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];
const EVENTS: &[&str] = &[
    "SessionStart",
    "SubagentStart",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "UserPromptSubmit",
    "SubagentStop",
    "Stop",
];
const KNOWN_TIMEOUT_SECONDS: u64 = 20;

impl Host for Dim {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "dim",
            name: "Dim",
            programs: &["dim", "dimcode"],
            evidence: Evidence::PluginClaims,
            version: "0.5.x",
            marker_files: const { &[MANIFESTS[0], ".agents/plugins/marketplace.json"] },
            features: &[Feature::Turns, Feature::LoneEvents, Feature::InheritedEnv],
        }
    }

    fn promises(&self) -> Promises {
        let mut promises = Promises::common(Store::Write, "RESPITE_RSRS");
        promises.config_keys.retain(|key| *key != ConfigKey::SkipPrefixes);
        Promises { skill_token: true, ..promises }
    }

    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let listing = market::find_unless_plugin(
            folder,
            &[".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"],
            MANIFESTS,
        )?;
        let root = &folder.join(&listing.subfolder);
        let only_claude = files::first_existing(root, MANIFESTS) == Some(MANIFESTS[1]);
        let reads_claude = only_claude && !unknowns.assumes_worst("whether Dim reads `.claude-plugin/plugin.json`");
        let (manifest, mut plugin) = files::manifest(root, if reads_claude { MANIFESTS } else { &MANIFESTS[..1] })?;
        files::require_name(&plugin, ".")?;
        let handler = |hook: &mut Hook, handler: &Object, group: &Object| read_handler(hook, handler, group, unknowns);
        let grammar = Grammar {
            events: Some(EVENTS),
            drop_on_error: DropScope::File,
            bom: Bom::Refused,
            inline_wrapper: InlineWrapper::Unknown,
            handler: &handler,
        };
        match manifest.get("hooks") {
            Some(Value::String(file)) => add_file(&grammar, &mut plugin, root, file, unknowns),
            Some(inline) if !unknowns.assumes_worst("whether Dim takes hooks inline") => {
                grammar.add_declared(&mut plugin, root, inline, Wrapper::Required, unknowns);
            }
            None if root.join(DEFAULT_FILE).is_file()
                && !unknowns.assumes_worst("whether Dim finds `hooks/hooks.json` without a manifest entry") =>
            {
                add_file(&grammar, &mut plugin, root, DEFAULT_FILE, unknowns);
            }
            _ => {}
        }
        if !plugin.dropped_hooks.is_empty()
            && !plugin.hooks.is_empty()
            && unknowns.assumes_worst("whether an unknown event costs the whole file on Dim")
        {
            plugin.hooks.clear();
            plugin.other_hooks.clear();
        }
        let has_uncertain_matcher = |hook: &Hook| {
            matches!(hook.event, Event::Prompt | Event::Stop)
                && hook.matcher.as_deref().is_some_and(|matcher| !matches!(matcher, "" | "*"))
        };
        plugin.hooks.retain(|hook| {
            !has_uncertain_matcher(hook)
                || !unknowns.assumes_worst("whether Dim ignores a matcher on UserPromptSubmit and Stop")
        });
        plugin.skills = skills::declared_or_default(root, &manifest, unknowns);
        servers::add_undocumented(&mut plugin, root, &manifest);
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".dim/v2/plugins").join(folder_name(&plugin.name))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }
}

fn add_file(grammar: &Grammar, plugin: &mut LoadedPlugin, root: &Path, file: &str, unknowns: &Unknowns) {
    let document = files::inside(root, file).and_then(|_| files::object(root, file).ok()).unwrap_or_default();
    match files::unknown_key(&document, &["description", "hooks"]) {
        Some(key)
            if unknowns.assumes_worst("whether Dim accepts top-level keys other than `description` and `hooks`") =>
        {
            plugin.dropped_hooks.push(format!("`{file}` has the top-level key `{key}`, so its hooks are dropped"));
        }
        _ => grammar.add_file(plugin, root, file, Wrapper::Optional),
    }
}

fn read_handler(hook: &mut Hook, handler: &Object, group: &Object, unknowns: &Unknowns) -> Result<bool, String> {
    let unknown = files::unknown_key(handler, &["type", "command", "commandWindows", "timeout", "statusMessage"])
        .or(files::unknown_key(group, &["matcher", "hooks"]));
    if let Some(key) = unknown
        && unknowns.assumes_worst(&format!("whether Dim accepts `{key}` in a hook"))
    {
        return Err(format!("the key `{key}` is not allowed"));
    }
    hook.background = hook_file::is_true(handler, "async");
    hook.timeout_ms = match hook_file::timeout_in_range(handler, 1..=KNOWN_TIMEOUT_SECONDS, 0) {
        Ok(0) => unknowns.pick("what Dim's default timeout is", 5000, 600_000),
        Ok(known) => known,
        Err(why) if unknowns.assumes_worst("which timeouts Dim accepts beyond whole seconds up to 20") => {
            return Err(why);
        }
        Err(_) => hook_file::positive_timeout(handler, "timeout", 1000.0)?.unwrap_or_default(),
    };
    hook_file::read_command(hook, handler, &[])
}
