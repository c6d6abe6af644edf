//! The mistakes in a `host.toml` that its types do not rule out.

use std::ops::Range;
use std::path::{Component, Path};

use toml::Spanned;

use super::commands::Content;
use super::description::{Description, Kind, Moment, PROTOCOL_VERSION};
use crate::model::{ConfigPlace, Feature, MAX_CONFIG_PLACES};
use crate::text::{FileError, TomlFile, name_of};

/// The features that a description of any kind can name. Others follow from its facts, or need code in the harness.
const FEATURES_OF_ANY_KIND: [Feature; 5] = [
    Feature::BareHandOff,
    Feature::NoShell,
    Feature::OneLinePrompt,
    Feature::NoInjectTarget,
    Feature::McpHandshakeOnly,
];
const FEATURES_WITH_COMMANDS: [Feature; 6] = [
    Feature::OptionalProject,
    Feature::PromptParts,
    Feature::RestartsSession,
    Feature::Subagents,
    Feature::TrustsContent,
    Feature::ReadOnlyCopy,
];
const FEATURES_WITH_IMPORTS: [Feature; 6] = [
    Feature::FleetingText,
    Feature::ModelTools,
    Feature::Chats,
    Feature::Gateway,
    Feature::ChecksOptions,
    Feature::NoActiveStop,
];

/// A place in the file, and what is wrong there.
type Mistake = (Range<usize>, String);

/// Parses and checks a `host.toml`. `has_file` says whether the host's folder has a file.
pub fn parse(file: &TomlFile, has_file: &dyn Fn(&str) -> bool) -> Result<Description, FileError> {
    let description: Description = file.parse()?;
    let checked = check_script(&description, has_file)
        .and_then(|()| check_names(&description))
        .and_then(|()| check_kind(&description))
        .and_then(|()| check_features(&description))
        .and_then(|()| check_places(&description, &file.text));
    checked.map(|()| description).map_err(|(span, problem)| file.error(span, problem))
}

fn require<T>(holds: bool, value: &Spanned<T>, problem: &str) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err((value.span(), problem.to_owned())) }
}

fn stays_inside(path: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    !path.is_empty()
        && !path.starts_with('~')
        && !path.contains(['\\', '\0'])
        && Path::new(path).components().all(is_plain)
}

fn check_script(description: &Description, has_file: &dyn Fn(&str) -> bool) -> Result<(), Mistake> {
    let Description { script, protocol, .. } = description;
    let problem =
        format!("this release speaks protocol {PROTOCOL_VERSION}; a newer script needs a newer respire-conform");
    require(*protocol.get_ref() == PROTOCOL_VERSION, protocol, &problem)?;
    let path = script.get_ref();
    require(path.ends_with(".py") || path.ends_with(".mjs"), script, "the script's name must end in `.py` or `.mjs`")?;
    require(stays_inside(path) && has_file(path), script, "the host's folder has no such file")?;
    let is_reserved = Path::new(path).file_stem().is_some_and(|stem| stem == "protocol");
    require(!is_reserved, script, "the name `protocol` belongs to the module that the harness puts beside the script")
}

fn check_names(description: &Description) -> Result<(), Mistake> {
    let Description { id, marker_files, install_in, data_in, .. } = description;
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let is_id = !id.get_ref().is_empty() && id.get_ref().chars().all(is_allowed);
    require(is_id, id, "an id has only lower-case letters, digits and `-`")?;
    let files = marker_files.get_ref();
    let problem = "name at least one file, each by its path in the plugin, with `/` and without `..`";
    require(!files.is_empty() && files.iter().all(|file| stays_inside(file)), marker_files, problem)?;
    for folder in data_in.iter().chain([install_in]) {
        let problem = "give a path under the user's home, such as `.acme/plugins`: with `/`, and without `~` or `..`";
        require(stays_inside(folder.get_ref()), folder, problem)?;
    }
    Ok(())
}

fn check_kind(description: &Description) -> Result<(), Mistake> {
    let Description { kind, events, commands, process_per_session, id, .. } = description;
    if *kind == Kind::Imports {
        let spans = [events.as_ref().map(Spanned::span), commands.as_ref().map(Spanned::span)];
        return match spans.into_iter().flatten().next() {
            Some(span) => Err((span, "this table is only for `kind = \"commands\"`".to_owned())),
            None => Ok(()),
        };
    }
    if let Some(value) = process_per_session {
        return require(false, value, "this key is only for `kind = \"imports\"`");
    }
    let Some(events) = events else {
        return require(false, id, "a host of the kind `commands` needs an `[events]` table");
    };
    let sees_prompts = description.has_moment(Moment::Prompt) || description.has_moment(Moment::Request);
    require(sees_prompts, events, "no event has the moment `prompt` or `request`, so no plugin could recall")
}

fn check_features(description: &Description) -> Result<(), Mistake> {
    let own: &[Feature] =
        if description.kind == Kind::Commands { &FEATURES_WITH_COMMANDS } else { &FEATURES_WITH_IMPORTS };
    let allowed = [&FEATURES_OF_ANY_KIND, own].concat();
    let names: Vec<String> = allowed.iter().map(|feature| format!("`{}`", name_of(feature))).collect();
    for feature in &description.features {
        let problem = format!("a host of this kind can name only these features: {}", names.join(", "));
        require(allowed.contains(feature.get_ref()), feature, &problem)?;
    }
    Ok(())
}

/// Checks that the host has each place that a variable or a promise refers to.
fn check_places(description: &Description, text: &str) -> Result<(), Mistake> {
    let has_data = description.data_in.is_some();
    if let Some(table) = &description.commands {
        let commands = table.get_ref();
        let uses_data =
            commands.variables.values().chain(commands.placeholders.values()).any(|held| *held == Content::Data);
        require(has_data || !uses_data, table, "a variable or placeholder holds `data`, but there is no `data_in`")?;
        require(!commands.placeholders.contains_key(""), table, "a placeholder is empty")?;
    }
    let places = description.promises.config_places().unwrap_or_default();
    let is_missing = |place: &&ConfigPlace| match place {
        ConfigPlace::Data => !has_data,
        ConfigPlace::Options => description.kind != Kind::Imports,
        ConfigPlace::HostFile => true,
        _ => false,
    };
    let problem = match places.iter().find(is_missing) {
        Some(place) => format!("this host has no config place `{place}`"),
        None if places.len() > MAX_CONFIG_PLACES => format!("`config_places` takes at most {MAX_CONFIG_PLACES} places"),
        None => return Ok(()),
    };
    let start = text.rfind("config_places").unwrap_or_default();
    Err((start..start + 1, problem))
}
