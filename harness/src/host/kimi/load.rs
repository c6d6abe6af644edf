//! Kimi Code's manifest. Kimi shows no message when it refuses a plugin or drops a part of one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::servers;
use super::skills::Skills;
use crate::host::common::files::{self, Object};
use crate::host::common::reply::js_trim;
use crate::host::common::{hook_file, launch, matcher};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{Event, Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name};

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
            version: "2.11.1",
            marker_files: MANIFESTS,
            features: &[
                Turns,
                LoneEvents,
                InheritedEnv,
                PromptParts,
                NoActiveStop,
                RestartsSession,
                Subagents,
                McpHandshakeOnly,
            ],
        }
    }

    fn promises(&self) -> Promises {
        Promises::common(Store::WriteOrHandOff, "RESPIRE_BIN")
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let (manifest, mut plugin) = files::manifest(root, MANIFESTS)?;
        plugin.name = js_trim(&plugin.name).to_owned();
        files::require_name(&plugin, r"^[\w-]+(\.[\w-]+)*(@[\w-]+)?$")?;
        folders(root, &manifest, "agents")?;
        let skills = Skills::find(root, folders(root, &manifest, "skills")?.as_deref());
        let start_skill =
            manifest.get("sessionStart").and_then(|start| skills.body_of(start["skill"].as_str()?.trim()));
        plugin.standing_text = system_prompts(root, &manifest).chain(start_skill).collect();
        plugin.skills = skills.shipped;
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
        servers::add(&mut plugin, root, &manifest);
        Ok(plugin)
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".kimi-code/plugins/managed").join(folder_name(&plugin.name.to_lowercase()))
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
fn folders(root: &Path, manifest: &Object, key: &str) -> Result<Option<Vec<PathBuf>>, String> {
    let Some(declared) = manifest.get(key) else { return Ok(None) };
    let paths = files::strings(declared).ok_or(format!("`{key}` must be a string or a list of strings"))?;
    let resolved = paths.iter().map(|path| resolve(root, path).map_err(|why| format!("in `{key}`, {why}")));
    resolved.collect::<Result<_, _>>().map(Some)
}

/// Resolves a path in the manifest, which must start with `./` and stay inside the installed copy of the plugin.
///
/// In that copy, every link leads back to the folder that the plugin was installed from, which is outside.
pub(super) fn resolve(root: &Path, path: &str) -> Result<PathBuf, String> {
    let resolved = files::dot_path_inside(root, path)?;
    let mut steps = resolved.ancestors().filter(|step| !step.as_os_str().is_empty());
    let is_linked = root.join(&resolved).exists() && steps.any(|step| root.join(step).is_symlink());
    files::require(!is_linked, || format!("the path `{path}` is a link, which leads outside the installed plugin"))?;
    Ok(resolved)
}

fn system_prompts(root: &Path, manifest: &Object) -> impl Iterator<Item = String> {
    let inline = files::string(manifest, "systemPrompt").map(|text| js_trim(text).to_owned());
    let path = files::string(manifest, "systemPromptPath").map(js_trim).filter(|path| resolve(root, path).is_ok());
    let from_file = path.and_then(|path| files::text(root, path).ok());
    let allowed = inline.into_iter().chain(from_file).filter(|text| text.len() <= MAX_PROMPT_BYTES);
    allowed.map(|text| js_trim(&text).to_owned()).filter(|text| !text.is_empty())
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
