//! Any client of Agent Plugins 1.0: skills and MCP servers, and no hooks.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::common::files::{self, Object, require};
use super::common::{launch, matcher, servers, skills};
use super::{Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{ConfigKey, ConfigPlace, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, Server};

pub struct General;

const MANIFEST_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
const SERVERS_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json";
const VARIABLES: [&str; 2] = ["PLUGIN_ROOT", "PLUGIN_DATA"];

impl Host for General {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "general",
            name: "any Agent Plugins client",
            programs: &[],
            evidence: Evidence::Specification,
            version: "1.0.0",
            marker_files: &["plugin.json"],
            features: &[Feature::ServerData],
        }
    }

    /// Other hosts call their manifest `plugin.json` too, so it must name the specification.
    fn fits(&self, folder: &Path) -> bool {
        files::text(folder, "plugin.json").is_ok_and(|manifest| manifest.contains("agent-plugins.org"))
    }

    fn promises(&self) -> Promises {
        Promises {
            mcp: true,
            inject: true,
            config_keys: vec![ConfigKey::Rsrs],
            config_places: vec![ConfigPlace::Data],
            engine_places: vec![EnginePlace::Config, EnginePlace::Path],
            ..Promises::default()
        }
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        require(files::inside(root, "plugin.json").is_some(), || "`plugin.json` leads outside the plugin".to_owned())?;
        let (manifest, mut plugin) = files::manifest(root, &["plugin.json"])?;
        check_manifest(&manifest, &plugin)?;
        plugin.skills = skills::survey(root, &[], |path| check_skill(root, path));
        if root.join("mcp.json").exists() {
            match server_list(root) {
                Ok(declared) => servers::add(&mut plugin, &declared, |server, entry| check_server(root, server, entry)),
                Err(why) => plugin.dropped_servers.push(format!("{why}, so the client switches MCP off")),
            }
        }
        Ok(plugin)
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".agent/plugins").join(&plugin.name)
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".agent/data").join(&plugin.name))
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        let variables =
            launch::prefixed(&[""], &[(VARIABLES[0], installed.root_text()), (VARIABLES[1], installed.data_text())]);
        let mut launch =
            launch::server(server, installed, &installed.root, |text| launch::substitute(text, &variables));
        launch.env.extend(variables);
        launch
    }
}

fn check_manifest(manifest: &Object, plugin: &LoadedPlugin) -> Result<(), String> {
    require(files::string(manifest, "$schema") == Some(MANIFEST_SCHEMA), || {
        format!("`$schema` must be `{MANIFEST_SCHEMA}`")
    })?;
    files::require_name(plugin, r"^(?!.*(--|\.\.))[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?$")?;
    let fits = |key: &str, test: fn(&Value) -> bool, shape: &str| {
        require(manifest.get(key).is_none_or(test), || format!("`{key}` must be {shape}"))
    };
    ["version", "description", "homepage", "repository", "license"]
        .iter()
        .try_for_each(|key| fits(key, Value::is_string, "a string"))?;
    fits("keywords", |keywords| keywords.is_array() && files::strings(keywords).is_some(), "a list of strings")?;
    let is_author = |author: &Value| {
        author.as_object().is_some_and(|author| {
            files::unknown_key(author, &["name", "email", "url"]).is_none() && author.values().all(Value::is_string)
        })
    };
    fits("author", is_author, "an object with only the strings `name`, `email` and `url`")
}

fn check_skill(root: &Path, path: &Path) -> Result<(), String> {
    let placed = path.iter().count() == 3 && files::inside(root, &path.to_string_lossy()).is_some();
    require(placed, || "it must be `skills/<name>/SKILL.md` inside the plugin".to_owned())?;
    let skill = skills::read(root, path)?;
    skill.yaml_error.map_or(Ok(()), Err)?;
    let named = skill
        .name
        .is_some_and(|name| name == skill.folder && matcher::matches("^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$", &name));
    require(named, || {
        "its `name` must equal its folder's, in lower-case letters, digits and single hyphens".to_owned()
    })?;
    require(skill.description.is_some_and(|text| text.chars().count() <= 1024), || {
        "it needs a `description` of 1 to 1024 characters".to_owned()
    })?;
    require(skill.compatibility.is_none_or(|text| text.chars().count() <= 500), || {
        "its `compatibility` is over 500 characters".to_owned()
    })
}

fn server_list(root: &Path) -> Result<Object, String> {
    require(files::inside(root, "mcp.json").is_some(), || "`mcp.json` leads outside the plugin".to_owned())?;
    let document = files::object(root, "mcp.json")?;
    let exact = document.len() == 2 && files::string(&document, "$schema") == Some(SERVERS_SCHEMA);
    let declared = document.get("mcpServers").and_then(Value::as_object).filter(|_| exact);
    declared.cloned().ok_or(format!("`mcp.json` must have exactly `$schema` (`{SERVERS_SCHEMA}`) and `mcpServers`"))
}

fn check_server(root: &Path, server: &Server, entry: &Object) -> Result<(), String> {
    require(files::string(entry, "type") == Some("stdio"), || "`type` must be `stdio`".to_owned())?;
    let unknown = files::unknown_key(entry, &["type", "command", "args", "env", "cwd"]);
    require(unknown.is_none(), || format!("the key `{}` is not allowed", unknown.unwrap_or_default()))?;
    require(server.command.starts_with("./") || !server.command.contains([' ', '$']), || {
        "`command` must be one word, without placeholders".to_owned()
    })?;
    servers::require_bare_or_dotted(root, &server.command)?;
    require(VARIABLES.iter().all(|name| !server.env.contains_key(*name)), || {
        "`env` must not set `PLUGIN_ROOT` or `PLUGIN_DATA`".to_owned()
    })?;
    let Some(cwd) = &server.cwd else { return Ok(()) };
    let below = VARIABLES
        .iter()
        .find_map(|name| cwd.strip_prefix(&format!("${{{name}}}")))
        .filter(|rest| rest.is_empty() || rest.starts_with('/'));
    files::dotted_inside(root, &below.map_or(cwd.clone(), |rest| format!("./{rest}"))).map(drop)
}
