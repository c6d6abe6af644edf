//! The skills that a plugin ships, and whether its host would list them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use yaml_rust2::scanner::{Scanner, TokenType};
use yaml_rust2::{Yaml, YamlLoader};

use super::files::{self, Object};
use crate::host::Unknowns;
use crate::model::Skill;

const MAX_TOKENS: usize = 2000;
const MAX_ALIASES: usize = 16;

/// The content of a `SKILL.md` file.
pub struct Document {
    pub name: Option<String>,
    pub description: Option<String>,
    pub compatibility: Option<String>,
    pub body: String,
    /// The name of the folder that holds the file.
    pub folder: String,
    /// The error, if the front matter is not valid YAML. The values were then read line by line.
    pub yaml_error: Option<String>,
    /// The whole front matter, for keys that only some hosts know.
    pub front_matter: Yaml,
}

pub fn read(root: &Path, path: &Path) -> Result<Document, String> {
    let text = files::text(root, &path.to_string_lossy())?.replace("\r\n", "\n");
    let parts = text.trim_start_matches('\u{feff}').strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    let (front, body) = parts.ok_or("it has no front matter between `---` lines")?;
    check_size(front)?;
    let yaml = YamlLoader::load_from_str(front).map(|documents| documents.into_iter().next().unwrap_or(Yaml::Null));
    let field = |key: &str| {
        let value = match &yaml {
            Ok(yaml) => yaml[key].as_str(),
            Err(_) => front.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':')),
        };
        value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    Ok(Document {
        name: field("name"),
        description: field("description"),
        compatibility: field("compatibility"),
        body: body.trim().to_owned(),
        folder: path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned(),
        yaml_error: yaml.as_ref().err().map(|error| format!("its front matter is not YAML: {error}")),
        front_matter: yaml.unwrap_or(Yaml::Null),
    })
}

/// Refuses front matter that is too large to load safely. The YAML loader uses recursion for nested values, and copies
/// the target of each alias.
fn check_size(front: &str) -> Result<(), String> {
    let tokens: Vec<_> = Scanner::new(front.chars()).take(MAX_TOKENS + 1).collect();
    let aliases = tokens.iter().filter(|token| matches!(token.1, TokenType::Alias(_))).count();
    files::require(tokens.len() <= MAX_TOKENS && aliases <= MAX_ALIASES, || {
        format!("its front matter is past the harness's limit of {MAX_TOKENS} YAML tokens or {MAX_ALIASES} aliases")
    })
}

impl Document {
    /// Checks what every host requires before it lists a skill.
    pub fn check_listable(&self, unknowns: &Unknowns) -> Result<(), String> {
        files::require(self.description.is_some(), || "its front matter has no `description`".to_owned())?;
        if let Some(error) = &self.yaml_error
            && unknowns.assumes_worst("whether the host reads front matter that is not valid YAML")
        {
            return Err(error.clone());
        }
        Ok(())
    }
}

/// Finds each `SKILL.md` under `skills/` or one of `folders`. `check` says why the host would not list a skill.
pub fn find_all(root: &Path, folders: &[PathBuf], check: impl Fn(&Path) -> Result<(), String>) -> Vec<Skill> {
    let mut shipped: Vec<PathBuf> = folders
        .iter()
        .chain([&PathBuf::from("skills")])
        .flat_map(|folder| WalkDir::new(root.join(folder)).max_depth(2).follow_links(true))
        .flatten()
        .filter(|entry| entry.file_name().eq_ignore_ascii_case("SKILL.md"))
        .filter_map(|entry| entry.path().strip_prefix(root).ok().map(Path::to_owned))
        .collect();
    shipped.sort();
    shipped.dedup();
    let mut skills = Vec::new();
    for path in shipped {
        let unlisted = if path.ends_with("SKILL.md") {
            check(&path).err()
        } else {
            Some("the file must be named exactly `SKILL.md`".to_owned())
        };
        skills.push(Skill { path: path.display().to_string(), unlisted });
    }
    skills
}

/// Finds the skills for a host that lists `<folder>/<name>/SKILL.md` in each of `folders`.
pub fn in_folders(root: &Path, folders: &[PathBuf], unknowns: &Unknowns) -> Vec<Skill> {
    in_folders_if(root, folders, |document| document.check_listable(unknowns))
}

/// Does the same as [`in_folders`], for a host whose own demands on a skill are known. `check` holds them.
pub fn in_folders_if(root: &Path, folders: &[PathBuf], check: impl Fn(&Document) -> Result<(), String>) -> Vec<Skill> {
    find_all(root, folders, |path| {
        let is_in_folders =
            path.ancestors().skip(1).take(2).any(|parent| folders.iter().any(|folder| folder == parent));
        files::require(is_in_folders, || "the manifest's `skills` does not name its folder".to_owned())?;
        check(&read(root, path)?)
    })
}

/// Finds the skills for a host that only documents that `skills` names a folder.
pub fn declared_or_default(root: &Path, manifest: &Object, unknowns: &Unknowns) -> Vec<Skill> {
    in_folders(root, &declared_or_default_folders(root, manifest, unknowns), unknowns)
}

/// Returns the folders that such a host reads skills from.
pub fn declared_or_default_folders(root: &Path, manifest: &Object, unknowns: &Unknowns) -> Vec<PathBuf> {
    let declared = manifest.get("skills").and_then(files::strings).unwrap_or_default();
    let mut folders: Vec<PathBuf> = declared.iter().filter_map(|path| files::inside(root, path)).collect();
    let default = PathBuf::from("skills");
    let undeclared = root.join(&default).is_dir() && !folders.iter().any(|folder| folder.starts_with(&default));
    if undeclared
        && (declared.is_empty()
            || !unknowns.assumes_worst("whether the host reads `skills/` beside the manifest's `skills`"))
    {
        folders.push(default);
    }
    folders
}
