//! Qoder's manifest, which is optional, and its hook files.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{manifest, servers};
use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::matcher::matches;
use crate::host::common::{market, skills};
use crate::host::{HookHost, Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Server, Store, folder_name};

pub struct Qoder;

const MANIFESTS: &[&str] = &[".qoder-plugin/plugin.json", ".claude-plugin/plugin.json"];
const MARKETS: &[&str] = &[".qoder-plugin/marketplace.json", ".claude-plugin/marketplace.json", "marketplace.json"];
const INSTALLABLE_NAME: &str = "^[A-Za-z0-9][-A-Za-z0-9._]*$";
const DEFAULT_TIMEOUT_MS: u64 = 600_000;
const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "Stop",
    "ImagePrepare",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "Notification",
    "SubagentStop",
    "Setup",
    "SessionEnd",
    "PreCompact",
    "PostCompact",
    "PreModelSwitch",
    "PostModelSwitch",
    "QueryEnd",
    "ConfigChange",
    "StopFailure",
    "TeammateIdle",
    "InstructionsLoaded",
    "CwdChanged",
    "FileChanged",
    "WorktreeCreate",
    "WorktreeRemove",
    "Elicitation",
    "ElicitationResult",
    "TaskCreated",
    "TaskCompleted",
    "PermissionRequest",
    "PermissionDenied",
];
/// The kinds of content besides hooks and servers: the manifest's key, and the folder that is read without that key.
const OTHER_CONTENT: [(&str, &str); 7] = [
    ("commands", "commands"),
    ("agents", "agents"),
    ("skills", "skills"),
    ("rules", "rules"),
    ("outputStyles", "output-styles"),
    ("workflowsPath", "workflows"),
    ("workflowsPaths", "workflows"),
];

impl Host for Qoder {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "qoder",
            name: "Qoder CLI",
            programs: &["qodercli", "qoder"],
            evidence: Evidence::Source,
            version: "1.1.112",
            marker_files: &[".qoder-plugin/plugin.json", ".qoder-plugin/marketplace.json"],
            features: &[
                Feature::Turns,
                Feature::LoneEvents,
                Feature::InheritedEnv,
                Feature::RestartsSession,
                Feature::TaskNotifications,
            ],
        }
    }

    fn promises(&self) -> Promises {
        Promises { skill_token: true, ..Promises::common(Store::WriteOrHandOff, "RESPIRE_BIN") }
    }

    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let listing = market::find_unless_plugin(folder, MARKETS, MANIFESTS)?;
        if files::first_existing(folder, MANIFESTS).is_none()
            && let Some(file) = files::first_existing(folder, MARKETS)
        {
            manifest::check_market(&files::object(folder, file)?).map_err(|why| format!("in `{file}`, {why}"))?;
        }
        let root = &folder.join(&listing.subfolder);
        let (manifest, mut plugin) = if files::first_existing(root, MANIFESTS).is_some() {
            let (manifest, plugin) = files::manifest(root, MANIFESTS)?;
            manifest::check(&manifest).map_err(|why| format!("in `{}`, {why}", plugin.manifest))?;
            // The schema allows more, but an install fails unless the name can be part of the plugin's id.
            let installed_name = listing.entry_name.as_ref().unwrap_or(&plugin.name);
            require(matches(INSTALLABLE_NAME, installed_name), || {
                format!("the name `{installed_name}` cannot be installed; it must match {INSTALLABLE_NAME}")
            })?;
            (manifest, plugin)
        } else {
            let name =
                root.canonicalize().unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned();
            (Object::new(), LoadedPlugin { name, ..LoadedPlugin::default() })
        };
        let has_hook_document = add_hooks(&mut plugin, root, &manifest, unknowns);
        let skill_folders = match manifest.get("skills").and_then(files::strings) {
            Some(paths) => paths.iter().filter_map(|path| files::inside(root, path)).collect(),
            None => vec![PathBuf::from("skills")],
        };
        plugin.skills = skills::in_folders(root, &skill_folders, unknowns);
        let has_servers = servers::add(&mut plugin, root, &manifest);
        if listing.market.is_none() {
            require(has_hook_document || has_servers || has_other_content(root, &manifest), || {
                let causes: String = plugin.dropped_hooks.iter().map(|why| format!("; {why}")).collect();
                format!("it has no hooks, skills, servers or other content{causes}")
            })?;
            if files::first_existing(folder, MARKETS).is_none() {
                plugin.left_out = left_out_of_local_install(root, unknowns);
            }
        }
        Ok(listing.apply_to(plugin))
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".qoder/plugins/cache").join(plugin.cache_path())
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".qoder/plugins/data").join(folder_name(&plugin.name)))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        Some(self)
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        servers::launch(server, installed)
    }
}

/// Adds the hooks that the manifest declares, or else those of the default file. Returns whether any source was valid.
fn add_hooks(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object, unknowns: &Unknowns) -> bool {
    let handler = |hook: &mut Hook, handler: &Object, group: &Object| read_handler(hook, handler, group, unknowns);
    let grammar = Grammar {
        events: Some(EVENTS),
        drop_on_error: DropScope::Handler,
        bom: Bom::Refused,
        inline_wrapper: InlineWrapper::Rejected,
        handler: &handler,
    };
    let declared = manifest.get("hooks");
    let default = Value::from(DEFAULT_FILE);
    if declared.is_none() && !root.join(DEFAULT_FILE).exists() {
        return false;
    }
    let wrapper = if declared.is_some() { Wrapper::Optional } else { Wrapper::Required };
    let mut read_files = Vec::new();
    let mut has_valid_source = false;
    for source in files::one_or_many(declared.unwrap_or(&default)) {
        let file = source.as_str().map_or(plugin.manifest.clone(), |path| path.trim_start_matches("./").to_owned());
        let events = match source {
            Value::Object(inline) => Ok(inline.clone()),
            _ if read_files.contains(&files::inside(root, &file)) => continue,
            _ => {
                read_files.push(files::inside(root, &file));
                events_in_file(root, &file, wrapper)
            }
        };
        match events {
            Ok(events) => {
                // A list of sources that has no event at all counts as no hooks.
                has_valid_source |= !events.is_empty() || !declared.is_some_and(Value::is_array);
                let document = Object::from_iter([("hooks".to_owned(), Value::Object(events))]);
                grammar.add_document(plugin, &file, &document, Wrapper::Required);
            }
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so its hooks are dropped")),
        }
    }
    has_valid_source
}

/// Reads the map of events in a hook file. One value that is not a list of objects makes the whole file invalid.
fn events_in_file(root: &Path, file: &str, wrapper: Wrapper) -> Result<Object, String> {
    files::inside(root, file).ok_or_else(|| format!("`{file}` is outside the plugin"))?;
    let document = files::object(root, file)?;
    let events = match document.get("hooks") {
        None | Some(Value::Null) if wrapper == Wrapper::Optional => Value::Object(document.clone()),
        None => return Err(format!("`{file}` lacks the outer `hooks` object")),
        Some(events) => events.clone(),
    };
    if wrapper == Wrapper::Required {
        files::check_field(&document, "description", Value::is_string, "a string")?;
    }
    require(manifest::is_event_map(&events), || {
        format!("in `{file}`, a value among the events is not a list of groups")
    })?;
    Ok(events.as_object().cloned().unwrap_or_default())
}

fn has_other_content(root: &Path, manifest: &Object) -> bool {
    let exists = |path: &str| files::inside(root, path).is_some_and(|path| root.join(path).exists());
    for (key, default_folder) in OTHER_CONTENT {
        let has_content = match manifest.get(key) {
            Some(Value::Object(commands)) => !commands.is_empty(),
            Some(paths) => files::strings(paths).unwrap_or_default().into_iter().any(exists),
            None => root.join(default_folder).is_dir(),
        };
        if has_content {
            return true;
        }
    }
    root.join("bin").is_dir()
}

/// Returns the names at the top of the plugin that `plugins install FOLDER` does not copy.
///
/// An install from a marketplace copies them, and a plugin without its own marketplace may be listed in another one.
fn left_out_of_local_install(root: &Path, unknowns: &Unknowns) -> Vec<String> {
    let entries = std::fs::read_dir(root).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| name == "node_modules" || name == ".env" || name.starts_with(".env."));
    names.sort();
    let question = format!(
        "whether users install the plugin from a marketplace, or from its folder, where Qoder leaves out `{}`",
        names.join("`, `")
    );
    if names.is_empty() || unknowns.assumes_worst(&question) { names } else { Vec::new() }
}

fn read_handler(hook: &mut Hook, handler: &Object, group: &Object, unknowns: &Unknowns) -> Result<bool, String> {
    hook.timeout_ms = match hook_file::positive_timeout(handler, "timeout", 1000.0) {
        Err(why) if unknowns.assumes_worst("what Qoder does with a `timeout` that is not a positive number") => {
            return Err(why);
        }
        read => read.ok().flatten().unwrap_or(DEFAULT_TIMEOUT_MS),
    };
    hook.sequential = hook_file::is_true(group, "sequential");
    files::check_field(handler, "args", files::is_string_list, "a list of strings")?;
    hook.args = hook_file::string_list(handler, "args");
    hook.shell = files::string(handler, "shell").map(str::to_owned);
    hook.condition = files::string(handler, "if").filter(|rule| !rule.is_empty()).map(str::to_owned);
    hook.env = handler.get("env").and_then(|env| serde_json::from_value(env.clone()).ok()).unwrap_or_default();
    hook.background = hook_file::is_true(group, "async")
        || hook_file::is_true(handler, "async")
        || (hook_file::is_true(handler, "asyncRewake")
            && unknowns.assumes_worst("whether Qoder awaits an `asyncRewake` hook, as it does when headless"));
    hook_file::read_command(hook, handler, &["http", "prompt", "agent"])
}
