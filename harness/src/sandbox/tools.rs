//! The programs on a sandbox's PATH: links to the caller's own, without the engine and the agents.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::real_engines::ENGINE_NAMES;
use super::{Noted, write_script};
use crate::text::shell_line;

/// A plugin's background review would start these for real.
const AGENTS: &[&str] = &["codex", "claude", "kimi", "mcode", "codebuddy", "qodercli", "dim", "pi"];
const PACKAGE_MANAGERS: &[&str] = &["npm", "npx", "pnpm", "yarn", "bunx"];
/// Version managers' shims need the caller's HOME, so each interpreter is asked where it really is.
const INTERPRETERS: &[(&str, &[&str])] = &[
    ("python3", &["-Sc", "import sys; print(sys.executable)"]),
    ("python", &["-Sc", "import sys; print(sys.executable)"]),
    ("node", &["-p", "process.execPath"]),
    ("bun", &["-p", "process.execPath"]),
];

#[derive(Debug)]
pub struct Tools {
    pub folder: PathBuf,
}

impl Tools {
    pub fn gather(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let mut programs = on_path();
        let found: Vec<_> = INTERPRETERS
            .iter()
            .filter_map(|(name, question)| Some((*name, programs.remove(&OsString::from(name))?, *question)))
            .collect();
        let asked: Vec<_> = found.iter().map(|(name, program, question)| (name, ask(program, question))).collect();
        for name in PACKAGE_MANAGERS {
            match programs.remove(&OsString::from(name)) {
                None if *name != "npm" => {}
                real => write_script(&folder.join(name), &guard(name, real))?,
            }
        }
        programs.iter().try_for_each(|(name, program)| symlink(program, folder.join(name)))?;
        for (name, child) in asked {
            let Ok(answer) = child.and_then(|child| child.wait_with_output()) else { continue };
            let real = PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim());
            // A virtual environment is found from the path that was run, so a link will not do for it.
            if real.ancestors().nth(2).is_some_and(|prefix| prefix.join("pyvenv.cfg").is_file()) {
                write_script(&folder.join(name), &format!("exec {} \"$@\"", shell_line([real.to_string_lossy()])))?;
            } else if real.is_file() {
                symlink(real, folder.join(name))?;
            }
        }
        Ok(Self { folder: folder.to_owned() })
    }

    /// Puts `program` in the place of the caller's Python.
    pub fn choose_python(&self, program: &Path) -> io::Result<()> {
        let real = shell_line([std::path::absolute(program)?.to_string_lossy()]);
        for path in ["python3", "python"].map(|name| self.folder.join(name)) {
            // Writing through a link would overwrite the caller's interpreter.
            if path.symlink_metadata().is_ok() {
                fs::remove_file(&path)?;
            }
            write_script(&path, &format!("exec {real} \"$@\""))?;
        }
        Ok(())
    }

    /// The interpreters that plugins commonly need and that this machine lacks.
    pub fn missing_interpreters(&self) -> Vec<&'static str> {
        ["python3", "node"].into_iter().filter(|name| !self.folder.join(name).exists()).collect()
    }
}

fn on_path() -> BTreeMap<OsString, PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut programs = BTreeMap::new();
    for entry in
        std::env::split_paths(&path).filter(|folder| folder.is_absolute()).flat_map(fs::read_dir).flatten().flatten()
    {
        let name = entry.file_name();
        if !ENGINE_NAMES.iter().chain(AGENTS).any(|hidden| name == *hidden) {
            programs.entry(name).or_insert_with(|| entry.path());
        }
    }
    programs
}

fn ask(program: &Path, question: &[&str]) -> io::Result<std::process::Child> {
    Command::new(program).args(question).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
}

/// Refuses, and notes, any command about the engine: it would install a real one on the author's machine.
fn guard(name: &str, real: Option<PathBuf>) -> String {
    let notes = Noted::Installs.file_name();
    let otherwise =
        real.map_or("exit 127".to_owned(), |real| format!("exec {} \"$@\"", shell_line([real.to_string_lossy()])));
    format!("case \"$*\" in *rsrs*) echo \"{name} $*\" >> \"$HOME/../{notes}\"; exit 1;; esac\n{otherwise}")
}
