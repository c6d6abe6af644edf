//! The rules for a plugin in MiniMax Code's own layout, which has the manifest `.minimax-plugin/plugin.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::Unknowns;
use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::hook_file::{Grammar, Wrapper};
use crate::host::common::{servers, skills};
use crate::model::LoadedPlugin;

const CATEGORIES: &[&str] = &[
    "Office",
    "Studio",
    "Design & Sites",
    "Code",
    "Business",
    "Sales",
    "Productivity",
    "Tools",
    "Science & Healthcare",
    "Education",
    "Other",
];

pub(super) fn check_manifest(root: &Path, manifest: &Object, plugin: &LoadedPlugin) -> Result<(), String> {
    let text = |key| files::string(manifest, key).unwrap_or_default();
    files::require_name(plugin, "^(?=.{1,80}$)[a-z][a-z0-9]*([._-][a-z0-9]+)*$")?;
    let icon = files::inside(root, text("icon")).filter(|icon| root.join(icon).is_file());
    let is_image = |icon: PathBuf| {
        icon.extension().is_some_and(|extension| {
            ["png", "jpg", "jpeg", "webp"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    };
    let fields = [
        (
            manifest.get("schemaVersion").and_then(files::whole_number) == Some(1),
            "`schemaVersion` must be the number 1".to_owned(),
        ),
        (semver::Version::parse(text("version")).is_ok(), "`version` must be full semver, such as 1.0.0".to_owned()),
        (!text("description").trim().is_empty(), "`description` must be a non-empty string".to_owned()),
        (!text("author").trim().is_empty(), "`author` must be a non-empty string".to_owned()),
        (icon.is_some_and(is_image), "`icon` must name an existing png, jpg, jpeg or webp file".to_owned()),
        (
            CATEGORIES.contains(&text("category")),
            format!("`category` must be one of {}", files::quoted_list(CATEGORIES)),
        ),
        (!manifest.contains_key("hostCapabilities"), "`hostCapabilities` is forbidden".to_owned()),
    ];
    for (is_valid, message) in fields {
        require(is_valid, || message)?;
    }
    list(manifest, "exampleQueries", "")?;
    list(manifest, "apps", "")?;
    Ok(())
}

/// Reads a required list of strings, each of which must end in `ending`.
fn list<'a>(manifest: &'a Object, key: &str, ending: &str) -> Result<Vec<&'a str>, String> {
    let items = manifest.get(key).filter(|value| value.is_array()).and_then(files::strings);
    let items = items.ok_or(format!("`{key}` must be a list of strings"))?;
    require(items.iter().all(|item| item.ends_with(ending)), || {
        format!("each path in `{key}` must end in `{ending}`")
    })?;
    Ok(items)
}

/// Adds the skills, servers and hooks of a plugin in MiniMax's own layout.
pub(super) fn add_parts(
    plugin: &mut LoadedPlugin,
    root: &Path,
    manifest: &Object,
    grammar: &Grammar,
    unknowns: &Unknowns,
) -> Result<(), String> {
    let declared = list(manifest, "skills", "/SKILL.md")?;
    for path in &declared {
        check_skill(root, path, unknowns).map_err(|why| format!("the skill `{path}`: {why}"))?;
    }
    let named = |path: &Path| {
        require(declared.iter().any(|named| Path::new(named) == path), || {
            "the manifest's `skills` does not name it".to_owned()
        })
    };
    plugin.skills = skills::find_all(root, &[], named);
    for file in list(manifest, "mcpServers", ".mcp.json")? {
        add_servers(plugin, root, file)?;
    }
    if manifest.contains_key("hooks") {
        for file in list(manifest, "hooks", ".json")? {
            grammar.add_file(plugin, root, file, Wrapper::Optional);
        }
    }
    Ok(())
}

fn check_skill(root: &Path, path: &str, unknowns: &Unknowns) -> Result<(), String> {
    require(path.starts_with("skills/") && path.split('/').count() == 3, || {
        "its path must be `skills/<name>/SKILL.md`".to_owned()
    })?;
    let skill = skills::read(root, Path::new(path))?;
    require(skill.name.as_ref().is_none_or(|name| *name == skill.folder), || {
        "its `name` must equal its folder's".to_owned()
    })?;
    skill.check_listable(unknowns)
}

fn add_servers(plugin: &mut LoadedPlugin, root: &Path, file: &str) -> Result<(), String> {
    require(files::inside(root, file).is_some(), || format!("`{file}` is outside the plugin"))?;
    let document = files::object_with(root, file, Bom::Skipped)?;
    let is_version_1 = document.get("schemaVersion").is_some_and(|version| version == 1);
    let declared = match document.get("mcpServers") {
        Some(Value::Object(declared)) if is_version_1 => declared,
        _ => return Err(format!("`{file}` needs `schemaVersion` 1 and an `mcpServers` object")),
    };
    servers::add(plugin, declared, |server, entry| {
        files::allow_only_keys(entry, &["type", "command", "args", "env", "description", "timeout", "tools"])?;
        require(files::string(entry, "type") == Some("stdio"), || "`type` must be `stdio`".to_owned())?;
        require(!server.command.contains(['/', '\\']), || "`command` must not have a slash".to_owned())?;
        require(!server.args.iter().any(|arg| arg.starts_with('/')), || {
            "`args` must not hold an absolute path".to_owned()
        })
    });
    // One invalid server makes MiniMax refuse the whole plugin.
    match plugin.dropped_servers.pop() {
        Some(why) => Err(why),
        None => Ok(()),
    }
}
