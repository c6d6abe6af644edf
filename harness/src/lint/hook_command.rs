//! Finds the files that a hook's command runs, and whether the plugin's users will have them.

use std::path::{Path, PathBuf};

use crate::host::{HookHost, InstalledPlugin, Turn, Unknowns};
use crate::judge::Criteria;
use crate::model::Hook;
use crate::plugin::is_script;
use crate::sandbox::Sandbox;

/// The folders that hold people's home folders.
const PERSONAL_FOLDERS: [&str; 3] = ["/home", "/Users", "/root"];
/// The shell words after which a new command starts.
const COMMAND_STARTERS: [&str; 5] = ["exec", "&&", "||", ";", "|"];

/// Says what the hook runs that its users will not have. `root` is the plugin's folder on this machine.
///
/// A command may name several files and fall back from one to the next, so one shipped script is enough.
pub fn missing_script(criteria: &Criteria, host: &dyn HookHost, hook: &Hook, root: &Path) -> Option<String> {
    let installed = InstalledPlugin::new(criteria.host, criteria.plugin, &Sandbox::imagined());
    let launch = host.launch(hook, &Turn::new(installed.clone(), String::new(), String::new()), &Unknowns::default());
    let mut words = if hook.args.is_some() { launch.argv.clone() } else { shlex::split(launch.argv.last()?)? };
    for (name, value) in launch.env.iter().filter(|(_, value)| Path::new(value) == installed.root) {
        for word in &mut words {
            *word = word.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value);
        }
    }
    let changes_folder = words.iter().any(|word| word == "cd");
    let real_root = root.canonicalize().ok()?;
    let mut missing = None;
    for (index, word) in words.iter().enumerate() {
        if word.contains(['$', '=', '<', '>']) || (word.contains(' ') && !word.starts_with('/')) {
            continue;
        }
        let path = Path::new(word);
        let is_program = index == 0 || COMMAND_STARTERS.contains(&words[index - 1].as_str());
        let names_file_to_run = is_script(path) || (is_program && word.contains('/'));
        if !names_file_to_run {
            continue;
        }
        let in_plugin: Option<PathBuf> = launch.cwd.join(path).strip_prefix(&installed.root).ok().map(Path::to_owned);
        let problem = match in_plugin {
            Some(file) if root.join(&file).exists() => return None,
            Some(_) if changes_folder && path.is_relative() => return None,
            Some(file) => format!("runs `{}`, which is not in the plugin", file.display()),
            None if is_authors_own(path, &real_root, &installed.home) => {
                format!("runs `{word}`, a path on the author's machine that the plugin's users do not have")
            }
            None => continue,
        };
        missing.get_or_insert(problem);
    }
    missing
}

/// Whether `path` is an absolute path to a script, or to a program that is not the system's.
fn is_authors_own(path: &Path, plugin: &Path, sandbox_home: &Path) -> bool {
    let is_not_systems = is_script(path) || path.starts_with(plugin) || is_personal(path);
    path.is_absolute() && !path.starts_with(sandbox_home) && is_not_systems
}

/// Whether `path` is in somebody's home folder, so that it is right on one machine only.
pub fn is_personal(path: &Path) -> bool {
    PERSONAL_FOLDERS.iter().any(|folder| path.starts_with(folder))
}
