//! Where scenarios come from: the built-in set and the user's folders. An id is the path without `.toml`.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::ScenarioFile;
use crate::text::{FileError, TomlFile};

/// The start of each built-in file's name, which is its folder in this project.
pub const BUILT_IN: &str = "scenarios/suite/";

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot read scenarios: {0}")]
    Folder(#[from] walkdir::Error),
    #[error("no scenario files (*.toml) in the folder {}", .0.display())]
    Empty(PathBuf),
}

pub fn built_in() -> Result<Vec<ScenarioFile>, LibraryError> {
    let parse = |(path, text): (&Path, &str)| {
        let source = TomlFile { name: format!("{BUILT_IN}{}", path.display()), text: text.to_owned() };
        Ok(ScenarioFile::parse(id_of(path), source)?)
    };
    respire_scenarios::files().into_iter().map(parse).collect()
}

/// Reads every scenario file in `folder` and below it.
pub fn from_folder(folder: &Path) -> Result<Vec<ScenarioFile>, LibraryError> {
    let mut files = Vec::new();
    // Editors and archive programs leave hidden files such as `._recall.toml`.
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    for entry in
        WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible)
    {
        let path = entry?.into_path();
        let is_scenario = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if is_scenario && path.is_file() && !path.ends_with(crate::model::CONFIG_FILE) {
            let id = id_of(path.strip_prefix(folder).unwrap_or(&path));
            files.push(ScenarioFile::parse(id, TomlFile::read(&path)?)?);
        }
    }
    if files.is_empty() { Err(LibraryError::Empty(folder.to_owned())) } else { Ok(files) }
}

fn id_of(relative: &Path) -> String {
    relative.with_extension("").display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{PACKAGE_RULES, Rule};

    #[test]
    fn every_built_in_scenario_round_trips_through_its_types() {
        for file in built_in().unwrap() {
            assert_eq!(ScenarioFile::of(&file.id, &file.scenario).unwrap().scenario, file.scenario, "{}", file.id);
        }
    }

    #[test]
    fn every_rule_is_judged_somewhere() {
        let mut judged: Vec<Rule> = built_in().unwrap().iter().flat_map(|file| file.scenario.rules()).collect();
        judged.extend(PACKAGE_RULES.into_iter().chain(crate::model::PREDICTED_RULES).chain(Rule::INVARIANTS));
        assert_eq!(Rule::ALL.iter().filter(|rule| !judged.contains(rule)).collect::<Vec<_>>(), [] as [&Rule; 0]);
    }
}
