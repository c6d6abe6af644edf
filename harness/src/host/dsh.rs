//! DSH, the DeepSeek Harness. A plugin is a package with a patch file. The patch inserts rows, and each row names a
//! module that the host loads.

use std::path::{Path, PathBuf};

use heck::ToLowerCamelCase;
use serde_json::{Map, Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use super::common::files::{self, require};
use super::{Driver, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::model::{
    ConfigKey, ConfigPlace, EndOfTurn, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, Store,
    folder_name,
};

pub struct Dsh;

const PROFILE: &str = ".dsh/profiles/headless";
const INFO: HostInfo = HostInfo {
    id: "dsh",
    name: "DSH",
    programs: &["dsh"],
    evidence: Evidence::Run,
    version: "0.1.0-rc.8",
    marker_files: &["cordis.patch.yml"],
    features: &[Feature::Turns, Feature::InheritedEnv, Feature::BareHandOff, Feature::ChecksOptions],
};
const DRIVER: Driver = Driver {
    interpreters: &[Interpreter::NODE],
    files: &[
        ("dsh/driver.mjs", include_str!("../../drivers/dsh/driver.mjs")),
        ("dsh/context.mjs", include_str!("../../drivers/dsh/context.mjs")),
        ("dsh/llm.mjs", include_str!("../../drivers/dsh/llm.mjs")),
        ("dsh/schemastery.mjs", include_str!("../../drivers/dsh/schemastery.mjs")),
        ("dsh/subprocess.mjs", include_str!("../../drivers/dsh/subprocess.mjs")),
        ("host_stubs.mjs", include_str!("../../drivers/host_stubs.mjs")),
        ("resolver.mjs", include_str!("../../drivers/resolver.mjs")),
    ],
    shared: true,
};

impl Host for Dsh {
    fn info(&self) -> &'static HostInfo {
        &INFO
    }

    fn promises(&self) -> Promises {
        use ConfigKey::{BudgetChars, Enabled, MinPromptChars, RecallLimit, RecallThreshold, Rsrs, StoreNudgeEvery};
        Promises {
            store: Store::WriteOrHandOff,
            end_of_turn: EndOfTurn::Continues,
            titles_only: true,
            config_keys: vec![
                Rsrs,
                Enabled,
                RecallLimit,
                RecallThreshold,
                MinPromptChars,
                BudgetChars,
                StoreNudgeEvery,
            ],
            config_places: vec![ConfigPlace::Options],
            engine_places: vec![EnginePlace::Config, EnginePlace::Path],
            ..Promises::default()
        }
    }

    fn load(&self, folder: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let (_, plugin) = files::manifest(folder, &["package.json"])?;
        files::require_name(&plugin, "^(@[^/]+/)?[^/@][^/]*$")?;
        plugin_rows(folder, &plugin.name)?;
        Ok(plugin)
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(PROFILE).join("node_modules").join(plugin.name.split('/').map(folder_name).collect::<PathBuf>())
    }

    fn importing(&self) -> Option<&dyn ImportingHost> {
        Some(self)
    }
}

impl ImportingHost for Dsh {
    fn driver(&self) -> &'static Driver {
        &DRIVER
    }

    fn setup(&self, installed: &InstalledPlugin, options: Map<String, Value>, _: &Unknowns) -> Value {
        let mut rows = plugin_rows(&installed.root, &installed.plugin.name).unwrap_or_default();
        // The user's config replaces the whole config of the bundle. The two are not merged.
        if !options.is_empty()
            && let Some(row) = rows.first_mut()
        {
            row["config"] = options.into_iter().map(|(key, value)| (option_name(&key), value)).collect();
        }
        json!({"profile": installed.home.join(PROFILE), "rows": rows})
    }
}

/// Returns the inserted rows that name a module of the package `name`.
fn plugin_rows(root: &Path, name: &str) -> Result<Vec<Value>, String> {
    let manifest = Value::Object(files::object(root, "package.json")?);
    let file = manifest["dsh"]["bundle"]["patch"].as_str().ok_or("`package.json` has no `dsh.bundle.patch`")?;
    let text = files::text(root, file)?;
    let documents = YamlLoader::load_from_str(text.trim_start_matches('\u{feff}'));
    let documents = documents.map_err(|cause| format!("`{file}` is not valid YAML: {cause}"))?;
    let patches = documents.first().and_then(Yaml::as_vec).into_iter().flatten();
    let mut rows = Vec::new();
    for row in patches.filter_map(|patch| patch["insert"].as_vec()).flatten() {
        let module = row["name"].as_str().unwrap_or_default();
        let is_in_package = |package: &str| format!("{module}/").starts_with(&format!("{package}/"));
        if is_in_package(name) {
            rows.push(json!({"name": module, "config": as_json(&row["config"]).unwrap_or(json!({}))}));
        } else {
            let mut dependencies = manifest["dependencies"].as_object().into_iter().flat_map(Map::keys);
            require(is_in_package("@deepseek-ai") || dependencies.any(|package| is_in_package(package)), || {
                format!("a row of `{file}` names `{module}`, which is not installed; the package is `{name}`")
            })?;
        }
    }
    require(!rows.is_empty(), || format!("`{file}` inserts no row that names `{name}`"))?;
    Ok(rows)
}

fn as_json(yaml: &Yaml) -> Option<Value> {
    Some(match yaml {
        Yaml::Real(_) => json!(yaml.as_f64()),
        Yaml::Integer(number) => json!(number),
        Yaml::String(text) => json!(text),
        Yaml::Boolean(flag) => json!(flag),
        Yaml::Array(items) => items.iter().filter_map(as_json).collect(),
        Yaml::Hash(fields) => fields.iter().filter_map(|(key, value)| Some((key.as_str()?, as_json(value)?))).collect(),
        Yaml::Alias(_) | Yaml::Null | Yaml::BadValue => return None,
    })
}

/// Returns DSH's name for a config key. For example, `recall_limit` is `recallLimit` and `rsrs` is `rsrsPath`.
fn option_name(key: &str) -> String {
    let key = if key == "rsrs" { "rsrs_path" } else { key };
    key.to_lower_camel_case()
}
