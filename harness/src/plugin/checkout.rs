//! Copies of a plugin as its users get it from Git. The author's folder is only asked, and `copy` is the source.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::folder::{link_tree, own_files, relative};
use crate::os::{Question, create_parent, holds_dependencies};

const MAX_TEXT_BYTES: u64 = 1 << 20;
/// The most files whose line endings are converted. Those nearest to the top come first.
const MAX_CONVERTED: usize = 2000;
const EXECUTABLE_MODE: &str = "100755";
const SUBMODULE_MODE: &str = "160000";

/// The mode of each path that Git tracks in a folder.
pub struct Tracked(HashMap<PathBuf, String>);

impl Tracked {
    /// Asks Git about `folder`. Returns `None` if it tracks nothing there.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        let listing = ask(git(folder).args(["ls-files", "--stage", "-z"])).ok()?;
        let mut modes = HashMap::new();
        for (facts, path) in listing.split('\0').filter_map(|entry| entry.split_once('\t')) {
            modes.insert(PathBuf::from(path), facts.split(' ').next().unwrap_or_default().to_owned());
        }
        (!modes.is_empty()).then_some(Self(modes))
    }

    /// Fills `to` with the tracked part of `copy`. Dependency folders stay if the host installs them itself.
    pub fn write(&self, copy: &Path, to: &Path, keeps_dependencies: bool) -> io::Result<()> {
        fs::create_dir_all(to)?;
        for (path, mode) in &self.0 {
            let (source, target) = (copy.join(path), to.join(path));
            // The author may have removed a file, and not yet told Git.
            let Ok(file) = source.symlink_metadata() else { continue };
            create_parent(&target)?;
            let is_executable = file.permissions().mode() & 0o100 != 0;
            if file.is_file() && mode != SUBMODULE_MODE && is_executable != (mode == EXECUTABLE_MODE) {
                fs::copy(source, &target)?;
                fs::set_permissions(target, fs::Permissions::from_mode(if is_executable { 0o644 } else { 0o755 }))?;
            } else {
                link_tree(&source, &target)?;
            }
        }
        if keeps_dependencies {
            for entry in fs::read_dir(copy)?.flatten().filter(|entry| holds_dependencies(&entry.path())) {
                if !to.join(entry.file_name()).exists() {
                    link_tree(&entry.path(), &to.join(entry.file_name()))?;
                }
            }
        }
        Ok(())
    }
}

/// Fills `to` with `copy` as Git for Windows checks it out. `folder` is the author's, which has the attributes.
pub fn with_crlf(folder: &Path, copy: &Path, to: &Path) -> io::Result<()> {
    link_tree(copy, to)?;
    let mut files: Vec<PathBuf> = own_files(copy).map(|file| relative(copy, &file).to_owned()).collect();
    files.sort_by_key(|file| file.components().count());
    files.truncate(MAX_CONVERTED);
    let unconverted = kept_by_attributes(folder, &files, &to.with_extension("git"))?;
    for file in files.iter().filter(|file| !unconverted.contains(*file)) {
        let (path, metadata) = (to.join(file), fs::metadata(to.join(file))?);
        if metadata.len() <= MAX_TEXT_BYTES
            && let Ok(text) = fs::read_to_string(&path)
            && !text.contains(['\0', '\r'])
        {
            // The file is a hard link, so it is replaced and not written to.
            fs::remove_file(&path)?;
            fs::write(&path, text.replace('\n', "\r\n"))?;
            fs::set_permissions(&path, metadata.permissions())?;
        }
    }
    Ok(())
}

/// Returns the files whose line endings `.gitattributes` protects. `spare` is a free path for an empty repository.
fn kept_by_attributes(folder: &Path, files: &[PathBuf], spare: &Path) -> io::Result<HashSet<PathBuf>> {
    let mut command = git(folder);
    if ask(git(folder).args(["rev-parse", "--git-dir"])).is_err() {
        if !own_files(folder).any(|file| file.ends_with(".gitattributes")) {
            return Ok(HashSet::new());
        }
        ask(git(folder).args(["init", "--quiet", "--bare", "--template="]).arg(spare))?;
        command.arg("--git-dir").arg(spare).args(["--work-tree", "."]);
    }
    let answer = ask(command.args(["check-attr", "-z", "text", "eol", "--"]).args(files))?;
    let fields: Vec<&str> = answer.split('\0').collect();
    let protected = fields.chunks(3).filter(|row| matches!(row, [_, "text", "unset"] | [_, "eol", "lf"]));
    Ok(protected.map(|row| PathBuf::from(row[0])).collect())
}

/// Returns a Git command that runs no program of the repository's, and ignores the caller's own attributes.
fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["-c", "core.fsmonitor=false", "-c", "core.attributesFile=/dev/null"]);
    // Inside a Git hook, these name the repository that is being committed to.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

fn ask(command: &mut Command) -> io::Result<String> {
    Question::start(command)?.answer()
}
