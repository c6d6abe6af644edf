//! The skills that Kimi Code finds in a plugin, and the one that it loads when a session starts.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::host::common::files::{self, require};
use crate::host::common::skills::{self, Document};
use crate::model::Skill;

const FILE: &str = "SKILL.md";
const MAX_DEPTH: usize = 8;

/// The skills of a plugin.
pub(super) struct Skills {
    pub shipped: Vec<Skill>,
    /// The skills that the host has loaded. It does not list all of them for the model.
    loaded: Vec<Document>,
}

impl Skills {
    /// Finds the skills in `folders`. If the manifest names no folders, only a skill in the plugin's root counts.
    pub fn find(root: &Path, folders: Option<&[PathBuf]>) -> Self {
        let searched: Vec<_> =
            folders.unwrap_or_default().iter().flat_map(|folder| searched_in(root, folder)).collect();
        let load = |path: &Path| {
            let folder = path.parent().unwrap_or(path);
            let is_named = folders.map_or(path == Path::new(FILE), |named| named.iter().any(|one| one == folder));
            let is_searched = searched.iter().any(|one| Some(one.as_path()) == folder.parent());
            require(is_named || is_searched, || "the manifest's `skills` does not name its folder".to_owned())?;
            read(root, path)
        };
        let mut shipped = skills::find_all(root, &searched, |path| check_listed(&load(path)?));
        if folders.is_none() && root.join(FILE).is_file() {
            let unlisted = load(Path::new(FILE)).and_then(|skill| check_listed(&skill)).err();
            shipped.push(Skill { path: FILE.to_owned(), unlisted });
        }
        let mut loaded: Vec<_> = shipped.iter().filter_map(|skill| load(Path::new(&skill.path)).ok()).collect();
        for path in folders.unwrap_or_default().iter().flat_map(|folder| single_files_in(root, folder)) {
            if let Ok(mut skill) = skills::read(root, &path)
                && skill.yaml_error.is_none()
            {
                skill.name = skill.name.or(path.file_stem().map(|stem| stem.to_string_lossy().into_owned()));
                shipped.push(Skill { path: path.display().to_string(), unlisted: check_listed(&skill).err() });
                loaded.push(skill);
            }
        }
        Self { shipped, loaded }
    }

    /// Returns the text of the skill called `name`. Capitals do not matter.
    pub fn body_of(&self, name: &str) -> Option<String> {
        let has_name =
            |skill: &&Document| skill.name.as_ref().is_some_and(|own| own.to_lowercase() == name.to_lowercase());
        self.loaded.iter().find(has_name).map(|skill| skill.body.clone())
    }
}

/// Returns `folder` and the folders below it that only group skills.
fn searched_in(root: &Path, folder: &Path) -> Vec<PathBuf> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_skipped = name == "node_modules" || name.starts_with('.') || entry.path().join(FILE).is_file();
        entry.file_type().is_dir() && (entry.depth() == 0 || !is_skipped)
    };
    let walk = WalkDir::new(root.join(folder)).max_depth(MAX_DEPTH).into_iter().filter_entry(is_searched);
    walk.flatten().filter_map(|entry| entry.path().strip_prefix(root).ok().map(Path::to_owned)).collect()
}

/// Returns the Markdown files directly in `folder`. Each of them is a skill too.
fn single_files_in(root: &Path, folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(root.join(folder)).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    let paths = entries.map(|entry| folder.join(entry.file_name()));
    let is_skill = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "md")
            && path.file_name().is_some_and(|name| !name.eq_ignore_ascii_case(FILE))
    };
    paths.filter(is_skill).collect()
}

fn read(root: &Path, path: &Path) -> Result<Document, String> {
    let skill = skills::read(root, path)?;
    if let Some(error) = skill.yaml_error {
        return Err(error);
    }
    require(skill.description.is_some(), || "its front matter has no `description`".to_owned())?;
    require(skill.name.is_some(), || "its front matter has no `name`".to_owned())?;
    let types = ["prompt", "inline", "flow", "reference"];
    require(has_type(&skill, &types), || format!("its `type` must be one of {}", files::quoted_list(&types)))?;
    Ok(skill)
}

/// Checks that the host lists a loaded skill for the model.
fn check_listed(skill: &Document) -> Result<(), String> {
    let keys = ["disableModelInvocation", "disable-model-invocation", "disable_model_invocation"];
    let is_hidden = keys.iter().any(|key| skill.front_matter[*key].as_bool() == Some(true));
    require(!is_hidden, || "its front matter hides it from the model".to_owned())?;
    require(has_type(skill, &["prompt", "inline"]), || "the model is offered no skill of its `type`".to_owned())
}

/// Whether the skill has no `type`, or one of `types`.
fn has_type(skill: &Document, types: &[&str]) -> bool {
    let declared = &skill.front_matter["type"];
    declared.is_badvalue() || declared.as_str().is_some_and(|name| types.contains(&name.trim()))
}
