//! The schema of Qoder's manifest and marketplace. Qoder refuses the whole plugin if one known key has a wrong value,
//! and ignores keys that it does not know.

use serde_json::Value;

use crate::host::common::files::{self, Object, is_string_list, require};
use crate::host::common::matcher::matches;

/// An optional key, the test for its value, and a description of a valid value.
type Field = (&'static str, fn(&Value) -> bool, &'static str);

const PATHS: &str = "a path that starts with `./`, or a list of such paths";
const FIELDS: &[Field] = &[
    ("version", Value::is_string, "a string"),
    ("displayName", Value::is_string, "a string"),
    ("description", Value::is_string, "a string"),
    ("author", is_person, "an object with a `name`"),
    ("homepage", is_url, "a URL"),
    ("repository", Value::is_string, "a string"),
    ("license", Value::is_string, "a string"),
    ("keywords", is_string_list, "a list of strings"),
    ("dependencies", is_dependency_list, "a list of plugin names"),
    ("hooks", is_hooks, "a `./` path that ends in `.json`, a map from events to lists of groups, or a list of these"),
    ("commands", is_commands, "a `./` path, a list of such paths, or a map of commands"),
    ("agents", is_agents, "a `./` path that ends in `.md`, or a list of such paths"),
    ("skills", is_paths, PATHS),
    ("rules", is_paths, PATHS),
    ("outputStyles", is_paths, PATHS),
    ("workflowsPath", is_path, "a path that starts with `./`"),
    ("workflowsPaths", is_path_list, "a list of paths that start with `./`"),
    ("mcpServers", is_servers, "a `./` path that ends in `.json`, a map of servers, or a list of these"),
    ("settings", Value::is_object, "an object"),
];
const ENTRY_FIELDS: &[Field] = &[
    ("category", Value::is_string, "a string"),
    ("tags", is_string_list, "a list of strings"),
    ("strict", Value::is_boolean, "`true` or `false`"),
];
/// Qoder keeps marketplace names that match this pattern for itself.
const RESERVED_MARKETS: &str = "^(inline|builtin|local|flag)$|^qoder(work)?-enterprise-|official[^a-z0-9]*qoder|\
                                qoder[^a-z0-9]*official|^qoder[^a-z0-9]*(marketplace|plugins)";

/// Checks a plugin's manifest.
pub fn check(manifest: &Object) -> Result<(), String> {
    let name = files::string(manifest, "name").unwrap_or_default();
    require(!name.is_empty() && !name.contains(' '), || "`name` must be a string without spaces".to_owned())?;
    check_fields(manifest, FIELDS)
}

/// Checks a marketplace. Each entry may have the keys of a manifest.
pub fn check_market(market: &Object) -> Result<(), String> {
    let name = files::string(market, "name").unwrap_or_default().to_lowercase();
    require(matches("^[a-z0-9][-a-z0-9._]{0,99}$", &name), || {
        "`name` must be at most 100 letters, digits, `-`, `.` and `_`".to_owned()
    })?;
    require(!matches(RESERVED_MARKETS, &name), || format!("the name `{name}` is reserved"))?;
    require(market.get("owner").is_some_and(is_person), || "`owner` must be an object with a `name`".to_owned())?;
    for entry in market.get("plugins").map_or(&[][..], files::one_or_many) {
        let entry = entry.as_object().ok_or("an entry of `plugins` is not an object")?;
        check(entry).and_then(|()| check_fields(entry, ENTRY_FIELDS)).map_err(|why| format!("in an entry, {why}"))?;
        let has_source = entry.get("source").is_some_and(|source| source.is_object() || is_path(source));
        require(has_source, || "in an entry, `source` must be an object or start with `./`".to_owned())?;
    }
    Ok(())
}

fn check_fields(object: &Object, fields: &[Field]) -> Result<(), String> {
    for (key, is_valid, expected) in fields {
        files::check_field(object, key, *is_valid, expected)?;
    }
    Ok(())
}

/// Whether each of `keys` is absent from `value` or passes `is_valid`.
fn optional(value: &Value, keys: &[&str], is_valid: fn(&Value) -> bool) -> bool {
    keys.iter().all(|key| value.get(key).is_none_or(is_valid))
}

fn is_map_of(value: &Value, is_valid: fn(&Value) -> bool) -> bool {
    value.as_object().is_some_and(|map| map.values().all(is_valid))
}

fn is_list_of(value: &Value, is_valid: fn(&Value) -> bool) -> bool {
    value.as_array().is_some_and(|list| list.iter().all(is_valid))
}

fn is_filled(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

fn is_person(value: &Value) -> bool {
    is_filled(&value["name"]) && optional(value, &["email", "url"], Value::is_string)
}

fn is_url(value: &Value) -> bool {
    value.as_str().is_some_and(|text| url::Url::parse(text).is_ok())
}

fn is_path(value: &Value) -> bool {
    is_path_to(value, "")
}

fn is_path_to(value: &Value, ending: &str) -> bool {
    value.as_str().is_some_and(|path| path.starts_with("./") && path.ends_with(ending))
}

fn is_path_list(value: &Value) -> bool {
    is_list_of(value, is_path)
}

fn is_paths(value: &Value) -> bool {
    is_path(value) || is_path_list(value)
}

fn is_agents(value: &Value) -> bool {
    files::one_or_many(value).iter().all(|path| is_path_to(path, ".md"))
}

fn is_dependency_list(value: &Value) -> bool {
    const NAME: &str = "[a-zA-Z0-9][-a-zA-Z0-9._]*";
    let is_name = |name: &Value| name.as_str().is_some_and(|name| matches(&format!("^{NAME}$"), name));
    let is_dependency = |dependency: &Value| match dependency.as_str() {
        Some(text) => matches(&format!(r"^{NAME}(@{NAME})?(@\^[^@]*)?$"), text),
        None => is_name(&dependency["name"]) && dependency.get("marketplace").is_none_or(is_name),
    };
    value.as_array().is_some_and(|list| list.iter().all(is_dependency))
}

/// Whether `value` maps each event to a list of objects.
pub fn is_event_map(value: &Value) -> bool {
    is_map_of(value, |groups| is_list_of(groups, Value::is_object))
}

fn is_hooks(value: &Value) -> bool {
    files::one_or_many(value).iter().all(|entry| is_path_to(entry, ".json") || is_event_map(entry))
}

fn is_commands(value: &Value) -> bool {
    is_paths(value) || is_map_of(value, is_command)
}

fn is_command(command: &Value) -> bool {
    let texts = ["content", "description", "argumentHint", "model", "effort", "agent"];
    is_filled(&command["source"]) != is_filled(&command["content"])
        && optional(command, &["source"], is_path)
        && optional(command, &texts, Value::is_string)
        && optional(command, &["allowedTools", "arguments"], is_string_list)
        && optional(command, &["context"], |context| context == "fork" || context == "inline")
}

pub fn is_server(server: &Value) -> bool {
    server.is_object()
        && optional(server, &["command", "url", "type"], Value::is_string)
        && optional(server, &["args"], is_string_list)
        && optional(server, &["env"], |env| is_map_of(env, Value::is_string))
}

fn is_servers(value: &Value) -> bool {
    files::one_or_many(value).iter().all(|entry| is_path_to(entry, ".json") || is_map_of(entry, is_server))
}
