//! The rules for a plugin in MiniMax Code's own layout, which has the manifest `.minimax-plugin/plugin.json`.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{reading, servers};
use crate::host::Unknowns;
use crate::host::common::files::{self, Object, require};
use crate::host::common::matcher::matches;
use crate::host::common::{skills, unsettled};
use crate::model::LoadedPlugin;

/// The form of the name of a plugin or of an MCP server.
pub(super) const NAME: &str = "^(?=.{1,80}$)[a-z][a-z0-9]*([._-][a-z0-9]+)*$";
/// The start of a path: any folders, and a file's name without its extension.
const PATH_START: &str = r"^([\w.-]+/)*[\w.-]+";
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

/// Checks the manifest, and adds the plugin's skills and servers.
pub(super) fn add_parts(
    plugin: &mut LoadedPlugin,
    root: &Path,
    manifest: &Object,
    unknowns: &Unknowns,
) -> Result<(), String> {
    files::require_name(plugin, NAME)?;
    check_fields(root, manifest)?;
    paths(manifest, "apps", &format!(r"{PATH_START}\.app\.json$"), "end in `.app.json`")?;
    if manifest.contains_key("hooks") {
        paths(manifest, "hooks", &format!(r"{PATH_START}\.json$"), "end in `.json`")?;
    }
    add_skills(plugin, root, manifest)?;
    let server_files = paths(manifest, "mcpServers", &format!(r"{PATH_START}\.mcp\.json$"), "end in `.mcp.json`")?;
    require(!server_files.iter().any(|path| has_dot_step(path)), || {
        "a path in `mcpServers` has `..` or `.`".to_owned()
    })?;
    servers::add_own(plugin, root, &server_files)?;
    check_unplayed_parts(root, manifest, unknowns)
}

fn check_fields(root: &Path, manifest: &Object) -> Result<(), String> {
    let text = |key| files::string(manifest, key).unwrap_or_default().trim();
    let is_absent = |key| !manifest.contains_key(key);
    let is_icon = |key| {
        let path = text(key);
        matches(&format!(r"{PATH_START}\.(png|jpe?g|webp)$"), path) && !has_dot_step(path) && root.join(path).is_file()
    };
    let queries = manifest.get("exampleQueries").filter(|value| value.is_array()).and_then(files::strings);
    let is_version_1 = manifest.get("schemaVersion").and_then(files::whole_number) == Some(1);
    let is_semver = text("version").len() <= 128 && semver::Version::parse(text("version")).is_ok();
    let categories = format!("one of {}", files::quoted_list(CATEGORIES));
    let icon_rule = "the name of an existing png, jpg, jpeg or webp file";
    let fields = [
        ("schemaVersion", is_version_1, "the number 1"),
        ("$schema", manifest.get("$schema").is_none_or(Value::is_string), "a string"),
        ("version", is_semver, "full semver, such as 1.0.0"),
        ("displayName", is_absent("displayName") || !text("displayName").is_empty(), "a non-empty string"),
        ("description", !text("description").is_empty(), "a non-empty string"),
        ("author", !text("author").is_empty(), "a non-empty string"),
        ("icon", is_icon("icon"), icon_rule),
        ("darkIcon", is_absent("darkIcon") || is_icon("darkIcon"), icon_rule),
        ("category", files::string(manifest, "category").is_some_and(|name| CATEGORIES.contains(&name)), &categories),
        (
            "exampleQueries",
            queries.is_some_and(|all| all.iter().all(|one| !one.trim().is_empty())),
            "a list of strings, none of them blank",
        ),
    ];
    for (key, is_valid, expected) in fields {
        require(is_valid, || format!("`{key}` must be {expected}"))?;
    }
    require(is_absent("hostCapabilities"), || "`hostCapabilities` is forbidden".to_owned())
}

/// Reads a required list of different paths, each of which must match `pattern`. `rule` says the same in words.
fn paths<'a>(manifest: &'a Object, key: &str, pattern: &str, rule: &str) -> Result<Vec<&'a str>, String> {
    let items = manifest.get(key).filter(|value| value.is_array()).and_then(files::strings);
    let items = items.ok_or(format!("`{key}` must be a list of strings"))?;
    require(items.iter().all(|item| item.len() <= 512 && matches(pattern, item)), || {
        format!("each path in `{key}` must {rule}, and may have only A-Z a-z 0-9 . _ - /")
    })?;
    require(BTreeSet::from_iter(&items).len() == items.len(), || format!("`{key}` names a path twice"))?;
    Ok(items)
}

/// Whether `path` has a step `.` or `..`. One `./` at its start is allowed.
fn has_dot_step(path: &str) -> bool {
    path.strip_prefix("./").unwrap_or(path).split('/').any(|step| step == "." || step == "..")
}

fn add_skills(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) -> Result<(), String> {
    let declared = paths(manifest, "skills", r"^skills/(?!\.\.?/)[\w.-]+/SKILL\.md$", "be `skills/<name>/SKILL.md`")?;
    for path in &declared {
        let skill = reading::skill(root, Path::new(path))?;
        require(skill.name.is_none_or(|name| name == skill.folder), || {
            format!("the skill `{path}`: its `name` must equal its folder's")
        })?;
    }
    plugin.skills = skills::find_all(root, &[], |path| {
        require(declared.iter().any(|named| Path::new(named) == path), || {
            "the manifest's `skills` does not name it".to_owned()
        })
    });
    Ok(())
}

/// Checks the parts that no scenario uses. A mistake in one of them makes MiniMax refuse the whole plugin, but only
/// their paths are checked here.
fn check_unplayed_parts(root: &Path, manifest: &Object, unknowns: &Unknowns) -> Result<(), String> {
    let lists = [
        ("agents", r"^agents/[a-z][a-z0-9_-]*\.md$", "be `agents/<name>.md`"),
        ("hostBindings", r"^bindings/[\w.-]+\.binding\.json$", "be `bindings/<name>.binding.json`"),
    ];
    let mut parts = Vec::new();
    for (key, pattern, rule) in lists {
        if manifest.contains_key(key) {
            parts.extend(paths(manifest, key, pattern, rule)?);
        }
    }
    files::check_field(manifest, "harness", |path| path == "harness.json", "`harness.json`")?;
    parts.extend(files::string(manifest, "harness"));
    if reading::object(root, "package.json").is_ok_and(|package| package.contains_key("mcode")) {
        parts.push("package.json");
    }
    for path in parts {
        reading::existing(root, path)?;
        unsettled::doubt(&format!("the content of `{path}`"), unknowns)?;
    }
    Ok(())
}
