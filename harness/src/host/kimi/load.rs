//! Kimi Code's manifest. Kimi shows no message when it refuses a plugin or drops a part of one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::common::files::{self, Object};
use crate::host::common::{hook_file, launch, matcher, servers, skills};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{Event, Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store};

pub struct Kimi;

const MANIFESTS: &[&str] = &["kimi.plugin.json", ".kimi-plugin/plugin.json"];
const MAX_PROMPT_BYTES: usize = 32_768;
const OTHER_EVENTS: &[&str] = &[
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionRequest",
    "PermissionResult",
    "UserPromptQueued",
    "TurnStarted",
    "StopFailure",
    "Interrupt",
    "SessionEnd",
    "SessionHeartbeat",
    "SubagentStart",
    "SubagentStop",
    "TaskStarted",
    "PreCompact",
    "PostCompact",
    "Notification",
];

impl Host for Kimi {
    fn info(&self) -> &'static HostInfo {
        use Feature::*;
        &HostInfo {
            id: "kimi",
            name: "Kimi Code",
            programs: &["kimi", "kimi-code"],
            evidence: Evidence::Run,
            version: "2.1.0",
            marker_files: MANIFESTS,
            features: &[Turns, LoneEvents, InheritedEnv, PromptParts, NoActiveStop],
        }
    }

    fn promises(&self) -> Promises {
        Promises::common(Store::WriteOrHandOff, "RESPIRE_BIN")
    }

    fn load(&self, root: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let (manifest, mut plugin) = files::manifest(root, MANIFESTS)?;
        files::require_name(&plugin, "^[a-z0-9][a-z0-9_-]{0,63}$")?;
        folders(root, &manifest, "agents")?;
        plugin.skills = skills::in_folders(root, &folders(root, &manifest, "skills")?, unknowns);
        plugin.standing_text = system_prompts(root, &manifest).chain(start_skill(root, &manifest, &plugin)).collect();
        match manifest.get("hooks") {
            Some(Value::Array(declared)) => {
                for entry in declared {
                    add_hook(&mut plugin, entry);
                }
            }
            Some(_) => plugin
                .dropped_hooks
                .push("`hooks` must be an inline list, not a path or an object, so no hook runs".into()),
            None => {}
        }
        if let Some(Value::Object(declared)) = manifest.get("mcpServers") {
            servers::add(&mut plugin, declared, |server, _| servers::check_command_path(root, &server.command));
        }
        Ok(plugin)
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".kimi-code/plugins/managed").join(&plugin.name)
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        let mut launch = launch::server(server, installed, &installed.root, str::to_owned);
        launch.env.extend(variables(installed));
        launch
    }
}

pub(super) fn variables(installed: &InstalledPlugin) -> launch::Variables {
    launch::prefixed(
        &["KIMI_"],
        &[
            ("PLUGIN_ROOT", installed.root_text()),
            ("CODE_HOME", installed.home.join(".kimi-code").display().to_string()),
        ],
    )
}

/// Returns the folders that the manifest lists under `key`. One invalid path makes Kimi refuse the whole plugin,
/// including its hooks.
fn folders(root: &Path, manifest: &Object, key: &str) -> Result<Vec<PathBuf>, String> {
    let Some(declared) = manifest.get(key) else { return Ok(Vec::new()) };
    let paths = files::strings(declared).ok_or(format!("`{key}` must be a string or a list of strings"))?;
    paths.iter().map(|path| files::dot_path_inside(root, path).map_err(|why| format!("in `{key}`, {why}"))).collect()
}

fn system_prompts(root: &Path, manifest: &Object) -> impl Iterator<Item = String> {
    let inline = files::string(manifest, "systemPrompt").map(str::to_owned);
    let path = files::string(manifest, "systemPromptPath").filter(|path| files::dot_path_inside(root, path).is_ok());
    let from_file = path.and_then(|path| files::text(root, path).ok());
    inline.into_iter().chain(from_file).filter(|text| text.len() <= MAX_PROMPT_BYTES)
}

/// Returns the text of the skill that the manifest asks Kimi to load when a session starts.
fn start_skill(root: &Path, manifest: &Object, plugin: &LoadedPlugin) -> Option<String> {
    let wanted = manifest.get("sessionStart")?["skill"].as_str()?;
    let listed = plugin.skills.iter().filter(|skill| skill.unlisted.is_none());
    let mut documents = listed.filter_map(|skill| skills::read(root, Path::new(&skill.path)).ok());
    documents.find(|skill| skill.name.as_ref().unwrap_or(&skill.folder) == wanted).map(|skill| skill.body)
}

fn add_hook(plugin: &mut LoadedPlugin, entry: &Value) {
    match read_hook(entry, &plugin.manifest) {
        Ok(hook) => plugin.add_hook(entry["event"].as_str().unwrap_or_default(), hook),
        Err(why) => plugin
            .dropped_hooks
            .push(format!("the host drops the {} hook: {why}", entry["event"].as_str().unwrap_or("unnamed"))),
    }
}

fn read_hook(entry: &Value, file: &str) -> Result<Hook, String> {
    let entry = entry.as_object().ok_or("it is not an object")?;
    files::allow_only_keys(entry, &["event", "command", "timeout", "matcher"])?;
    matcher::refuse_null(entry)?;
    let mut hook = Hook {
        matcher: files::string(entry, "matcher").map(str::to_owned),
        timeout_ms: hook_file::timeout_in_range(entry, 1..=600, 30)?,
        file: file.to_owned(),
        ..Hook::default()
    };
    hook_file::read_program(&mut hook, entry)?;
    let name = files::string(entry, "event").unwrap_or_default();
    files::require(Event::named(name).is_some() || OTHER_EVENTS.contains(&name), || {
        "the host has no event of that name".to_owned()
    })?;
    Ok(hook)
}
