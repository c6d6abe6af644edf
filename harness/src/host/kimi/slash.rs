//! What Kimi Code's terminal interface does with `/<plugin>:<name>` in a prompt. The name is a command or a skill.

use std::path::Path;

use serde_json::{Value, json};

use crate::host::common::{files, skills};
use crate::host::{InstalledPlugin, Turn};

/// Whether `prompt` starts with one of the plugin's commands.
pub(super) fn runs_command(prompt: &str, installed: &InstalledPlugin) -> bool {
    let first_word = prompt.split(char::is_whitespace).next().unwrap_or_default();
    let Some(name) = first_word.strip_prefix('/').and_then(|word| own_name(word, installed)) else { return false };
    let manifest = files::object(&installed.root, &installed.plugin.manifest).unwrap_or_default();
    let declared = manifest.get("commands").and_then(files::strings).unwrap_or_default();
    let file = format!("{name}.md");
    let mut paths = declared.iter().filter_map(|path| files::dot_path_inside(&installed.root, path).ok());
    paths.any(|path| path.ends_with(&file) || installed.root.join(path).join(&file).is_file())
}

/// Returns a content part for each of the plugin's skills that `prompt` names. They come before the user's own parts.
pub(super) fn skill_parts(prompt: &str, turn: &Turn) -> Vec<Value> {
    let installed = &turn.installed;
    let mut parts = Vec::new();
    for (index, word) in prompt.split_whitespace().enumerate() {
        let Some(qualified) = word.strip_prefix("/skill:").or(word.strip_prefix('/')) else { continue };
        let Some((folder, body)) = own_name(qualified, installed).and_then(|name| skill(name, installed)) else {
            continue;
        };
        let args = if index == 0 { prompt.trim()[word.len()..].trim() } else { "" };
        let body = if args.is_empty() { body } else { format!("{body}\n\nARGUMENTS: {args}") };
        let text = format!(
            "User activated the skill \"{qualified}\". Follow the loaded skill instructions.\n\n\
             <skill-loaded name=\"{qualified}\" trigger=\"user-slash\" source=\"extra\" dir=\"{folder}\" \
             args=\"{args}\">\n{body}\n</skill-loaded>"
        );
        parts.push(
            json!({"type": "text", "text": text, "meta": {"source": "skill activation", "activationId": turn.id}}),
        );
    }
    parts
}

/// Returns the name in `<plugin>:<name>`, if the plugin is this one.
fn own_name<'a>(qualified: &'a str, installed: &InstalledPlugin) -> Option<&'a str> {
    let (owner, name) = qualified.split_once(':')?;
    if owner == installed.plugin.name.to_lowercase() { Some(name) } else { None }
}

/// Returns the folder and the text of the skill called `name`.
fn skill(name: &str, installed: &InstalledPlugin) -> Option<(String, String)> {
    for listed in installed.plugin.skills.iter().filter(|skill| skill.unlisted.is_none()) {
        if let Ok(document) = skills::read(&installed.root, Path::new(&listed.path))
            && document.name.as_deref() == Some(name)
        {
            return Some((installed.root.join(&listed.path).parent()?.display().to_string(), document.body));
        }
    }
    None
}
