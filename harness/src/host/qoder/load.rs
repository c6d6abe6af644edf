//! Qoder's manifest, which is optional, and its hook files.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::{market, servers, skills};
use crate::host::{HookHost, Host, LoadError, Unknowns};
use crate::model::{Evidence, Feature, Hook, HostInfo, LoadedPlugin, Promises, Store, folder_name};

pub struct Qoder;

const MANIFESTS: &[&str] = &[".qoder-plugin/plugin.json", ".claude-plugin/plugin.json"];
const MARKETS: &[&str] = &[".qoder-plugin/marketplace.json", ".claude-plugin/marketplace.json", "marketplace.json"];
const DEFAULT_TIMEOUT_MS: u64 = 600_000;

impl Host for Qoder {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "qoder",
            name: "Qoder CLI",
            programs: &["qodercli", "qoder"],
            evidence: Evidence::Source,
            version: "1.1.52",
            marker_files: &[".qoder-plugin/plugin.json", ".qoder-plugin/marketplace.json"],
            features: &[Feature::Turns, Feature::LoneEvents, Feature::InheritedEnv],
        }
    }

    fn promises(&self) -> Promises {
        Promises { skill_token: true, ..Promises::common(Store::WriteOrHandOff, "RESPIRE_BIN") }
    }

    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let listing = market::find_unless_plugin(folder, MARKETS, MANIFESTS)?;
        let root = &folder.join(&listing.subfolder);
        let (manifest, mut plugin) = if files::first_existing(root, MANIFESTS).is_some() {
            let (manifest, plugin) = files::manifest(root, MANIFESTS)?;
            check_manifest(root, &manifest, &plugin)?;
            (manifest, plugin)
        } else {
            let name =
                root.canonicalize().unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned();
            (Object::new(), LoadedPlugin { name, ..LoadedPlugin::default() })
        };
        let handler = |hook: &mut Hook, handler: &Object, group: &Object| read_handler(hook, handler, group, unknowns);
        let grammar = Grammar {
            events: None,
            drop_on_error: DropScope::Handler,
            bom: Bom::Refused,
            inline_wrapper: InlineWrapper::Unknown,
            handler: &handler,
        };
        match manifest.get("hooks") {
            Some(declared) => {
                for entry in files::one_or_many(declared) {
                    grammar.add_declared(&mut plugin, root, entry, Wrapper::Optional, unknowns);
                }
            }
            None if root.join(DEFAULT_FILE).is_file() => {
                grammar.add_file(&mut plugin, root, DEFAULT_FILE, Wrapper::Required)
            }
            None => {}
        }
        plugin.skills = skills::declared_or_default(root, &manifest, unknowns);
        servers::add_undocumented(&mut plugin, root, &manifest);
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
}

fn check_manifest(root: &Path, manifest: &Object, plugin: &LoadedPlugin) -> Result<(), String> {
    files::require_name(plugin, "^[^ ]+$")?;
    files::check_field(manifest, "author", |author| author["name"].is_string(), "an object with a `name`")?;
    files::check_field(
        manifest,
        "homepage",
        |page| page.as_str().is_some_and(|page| url::Url::parse(page).is_ok()),
        "a URL",
    )?;
    files::check_field(manifest, "version", Value::is_string, "a string")?;
    let declared = manifest.get("hooks").map_or(&[][..], files::one_or_many);
    for path in declared.iter().filter_map(Value::as_str) {
        files::dot_path_inside(root, path).map_err(|why| format!("in `hooks`, {why}"))?;
        require(path.ends_with(".json"), || format!("in `hooks`, the path `{path}` must end in `.json`"))?;
    }
    Ok(())
}

fn read_handler(hook: &mut Hook, handler: &Object, group: &Object, unknowns: &Unknowns) -> Result<bool, String> {
    hook.timeout_ms = match hook_file::positive_timeout(handler, "timeout", 1000.0) {
        Err(why) if unknowns.assumes_worst("what Qoder does with a `timeout` that is not a positive number") => {
            return Err(why);
        }
        read => read.ok().flatten().unwrap_or(DEFAULT_TIMEOUT_MS),
    };
    hook.sequential = hook_file::is_true(group, "sequential");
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
