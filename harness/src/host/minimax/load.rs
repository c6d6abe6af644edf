//! MiniMax Code's manifests. If a plugin breaks any rule, MiniMax ignores the whole plugin without a message.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hooks::prepend_host_bin;
use super::{own_layout, tree};
use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::{agent_plugins, launch, matcher, servers, skills};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{
    ConfigKey, ConfigPlace, EnginePlace, Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store,
    folder_name,
};

pub struct MiniMax;

pub(crate) const OWN_MANIFEST: &str = ".minimax-plugin/plugin.json";
pub(super) const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
pub(super) const CODEX_MANIFEST: &str = ".codex-plugin/plugin.json";
const EVENTS: &[&str] = &[
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "PreCompact",
    "PostCompact",
];
const MAX_HANDLERS: usize = 64;

impl Host for MiniMax {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "minimax",
            name: "MiniMax Code",
            programs: &["mcode"],
            evidence: Evidence::Run,
            version: "0.8.8",
            marker_files: &[OWN_MANIFEST],
            features: &[Feature::Turns, Feature::LoneEvents, Feature::NoInjectTarget, Feature::ReadOnlyCopy],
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
        let portable = agent_plugins::load(root);
        let is_own_layout = portable.is_err() && root.join(OWN_MANIFEST).is_file();
        tree::check(root, |rule| match rule {
            _ if is_own_layout => true,
            tree::Rule::NoSymlink if portable.is_err() => true,
            tree::Rule::PlainName if portable.is_err() => false,
            _ => unknowns.assumes_worst("whether all of MiniMax's rules for the file tree hold in the other layouts"),
        })?;
        if let Ok(mut portable) = portable {
            portable
                .dropped_hooks
                .push("the host prefers the root `plugin.json` to any other manifest, and then loads no hooks".into());
            return Ok(portable);
        }
        let (manifest, mut plugin) =
            files::manifest_with(root, &[OWN_MANIFEST, CLAUDE_MANIFEST, CODEX_MANIFEST], Bom::Skipped)?;
        // The count includes handlers of events that no scenario fires.
        let handler_count = Cell::new(0);
        let handler = |hook: &mut Hook, handler: &Object, group: &Object| {
            matcher::refuse_null(group)?;
            if let Err(why) = check_keys(hook, handler) {
                let question = "which hook declarations MiniMax accepts in the Claude and Codex layouts";
                if is_own_layout || unknowns.assumes_worst(question) {
                    return Err(why);
                }
            }
            read_handler(hook, handler)?;
            handler_count.set(handler_count.get() + 1);
            require(handler_count.get() <= MAX_HANDLERS, || {
                format!("the plugin is over the limit of {MAX_HANDLERS} hooks")
            })?;
            Ok(true)
        };
        let grammar = Grammar {
            events: Some(EVENTS),
            drop_on_error: DropScope::Handler,
            bom: Bom::Skipped,
            inline_wrapper: InlineWrapper::Accepted,
            handler: &handler,
        };
        if is_own_layout {
            own_layout::check_manifest(root, &manifest, &plugin)?;
            own_layout::add_parts(&mut plugin, root, &manifest, &grammar, unknowns)?;
        } else {
            add_parts_of_other_layout(&mut plugin, root, &manifest, &grammar, unknowns);
        }
        let declares = |key: &str| manifest.get(key).and_then(Value::as_array).is_some_and(|list| !list.is_empty());
        let has_valid_part = declares("apps")
            || declares("mcpServers")
            || handler_count.get() > 0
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
        Some(Path::new(".minimax/v2/plugin-data/hooks").join(folder_name(&plugin.name)))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, unknowns: &Unknowns) -> Launch {
        match installed.plugin.manifest.as_str() {
            OWN_MANIFEST => {
                let absolute = |arg: &String| {
                    arg.strip_prefix("./").map_or(arg.clone(), |path| installed.root.join(path).display().to_string())
                };
                let server = Server { args: server.args.iter().map(absolute).collect(), ..server.clone() };
                let mut installed = installed.clone();
                prepend_host_bin(&mut installed.env, &installed.home);
                launch::server(&server, &installed, &installed.home, str::to_owned)
            }
            CLAUDE_MANIFEST | CODEX_MANIFEST => servers::launch_undocumented(server, installed, unknowns),
            _ => agent_plugins::launch_server(server, installed),
        }
    }
}

/// Adds the hooks, skills and servers of a plugin in the Claude or Codex layout.
fn add_parts_of_other_layout(
    plugin: &mut LoadedPlugin,
    root: &Path,
    manifest: &Object,
    grammar: &Grammar,
    unknowns: &Unknowns,
) {
    let default = if root.join(DEFAULT_FILE).is_file() { Some(Value::from(DEFAULT_FILE)) } else { None };
    for declared in manifest.get("hooks").or(default.as_ref()).map_or(&[][..], files::one_or_many) {
        grammar.add_declared(plugin, root, declared, Wrapper::Optional, unknowns);
    }
    plugin.skills = skills::declared_or_default(root, manifest, unknowns);
    servers::add_undocumented(plugin, root, manifest);
}

fn check_keys(hook: &Hook, handler: &Object) -> Result<(), String> {
    require(hook.matcher.as_deref() != Some(""), || "the group's `matcher` is empty".to_owned())?;
    for key in ["args", "shell", "if", "asyncRewake"] {
        require(!handler.contains_key(key), || format!("`{key}` is not supported"))?;
    }
    Ok(())
}

fn read_handler(hook: &mut Hook, handler: &Object) -> Result<bool, String> {
    require(!hook_file::flag(handler, "async")?, || "`async` is not supported".to_owned())?;
    hook.timeout_ms = hook_file::timeout_in_range(handler, 1..=10, 5)?;
    hook_file::read_command(hook, handler, &[])
}
