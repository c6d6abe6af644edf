//! The programs on a sandbox's PATH: links to the caller's own, without the engine and the agents.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Noted;
use crate::os::{Question, write_script};
use crate::text::shell_line;

pub const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
/// The other programs that plugins are run with. Each of them answers `--version`.
const RUNNERS: [&str; 22] = [
    "python", "py", "pypy", "uv", "uvx", "pipx", "poetry", "node", "nodejs", "npx", "pnpm", "yarn", "tsx", "ts-node",
    "bun", "bunx", "deno", "ruby", "perl", "php", "pwsh", "jq",
];
const PACKAGE_MANAGERS: &[&str] = &["npm", "npx", "pnpm", "yarn", "bunx"];
/// Version managers' shims need the caller's HOME, so each interpreter is asked where it really is.
const INTERPRETERS: &[(&str, &[&str])] =
    &[("python3", WHERE_IS_PYTHON), ("python", WHERE_IS_PYTHON), ("node", WHERE_IS_NODE), ("bun", WHERE_IS_NODE)];
const WHERE_IS_PYTHON: &[&str] = &["-Sc", "import sys; print(sys.executable)"];
const WHERE_IS_NODE: &[&str] = &["-p", "process.execPath"];

#[derive(Debug)]
pub struct Tools {
    pub folder: PathBuf,
    /// The interpreters and the folders that the programs in `folder` lead to.
    pub sources: Vec<PathBuf>,
    /// The interpreters that are on the caller's PATH but did not say where they are, and what went wrong.
    unanswered: BTreeMap<&'static str, String>,
}

impl Tools {
    /// Fills `folder`, leaving out the `hidden` programs. Package managers refuse any package with `refused_word` in
    /// its name.
    pub fn gather(folder: &Path, hidden: &[&str], refused_word: &str) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let mut programs = on_path(hidden);
        let mut tools = Self { folder: folder.to_owned(), sources: sources_of(&programs), unanswered: BTreeMap::new() };
        let mut asked = Vec::new();
        for (name, question) in INTERPRETERS {
            if let Some(program) = programs.remove(&OsString::from(name)) {
                asked.push((*name, Question::start(Command::new(program).args(*question))));
            }
        }
        for name in PACKAGE_MANAGERS {
            match programs.remove(&OsString::from(name)) {
                None if *name != "npm" => {}
                real => write_script(&folder.join(name), &guard(name, real, refused_word))?,
            }
        }
        programs.iter().try_for_each(|(name, program)| symlink(program, folder.join(name)))?;
        for (name, probe) in asked {
            match probe.and_then(Question::answer) {
                Ok(real) => tools.add_interpreter(name, real.into())?,
                Err(cause) => drop(tools.unanswered.insert(name, cause.to_string())),
            }
        }
        Ok(tools)
    }

    fn add_interpreter(&mut self, name: &str, real: PathBuf) -> io::Result<()> {
        let path = self.folder.join(name);
        // A virtual environment is found from the path that was run, so a link will not do for it.
        if real.ancestors().nth(2).is_some_and(|prefix| prefix.join("pyvenv.cfg").is_file()) {
            write_script(&path, &format!("exec {} \"$@\"", shell_line([real.to_string_lossy()])))?;
        } else if real.is_file() {
            symlink(&real, path)?;
        }
        self.sources.push(real);
        Ok(())
    }

    /// Puts `program` in the place of the caller's Python. A shim that needs the caller's HOME gives way to its Python.
    pub fn choose_python(&mut self, program: &Path) -> io::Result<()> {
        let mut program = std::path::absolute(program)?;
        let answer = match self.ask_as_sandbox(&program, WHERE_IS_PYTHON) {
            Err(cause) if cause.kind() != io::ErrorKind::TimedOut => {
                let answer = Question::start(Command::new(&program).args(WHERE_IS_PYTHON)).and_then(Question::answer);
                if let Ok(real) = &answer {
                    program = real.into();
                }
                answer
            }
            answer => answer,
        };
        self.sources.extend(answer.map(PathBuf::from));
        self.sources.push(program.clone());
        let real = shell_line([program.to_string_lossy()]);
        for path in ["python3", "python"].map(|name| self.folder.join(name)) {
            // Writing through a link would overwrite the caller's interpreter.
            if path.symlink_metadata().is_ok() {
                fs::remove_file(&path)?;
            }
            write_script(&path, &format!("exec {real} \"$@\""))?;
        }
        Ok(())
    }

    /// Why a sandbox cannot run `program`, a name or an absolute path, and what to do. It reads on from "which".
    pub fn fault_of(&self, program: &str) -> Option<String> {
        let path = self.folder.join(program);
        if !path.exists() {
            return Some(match self.unanswered.get(program) {
                Some(why) => format!("is on PATH but does not run ({why}); repair it and run again"),
                None if program.contains('/') => "is not on this machine; install it and run again".to_owned(),
                None => "is not on PATH; install it and run again".to_owned(),
            });
        }
        if !is_interpreter(program) {
            return None;
        }
        let is_shell = SHELLS.iter().any(|shell| path.ends_with(shell));
        let why = self.ask_as_sandbox(&path, if is_shell { &["-c", ":"] } else { &["--version"] }).err()?;
        Some(format!(
            "does not run without your HOME and variables ({why}). If it is a version manager's shim, put the real \
             program's folder first on PATH and run again"
        ))
    }

    /// Runs a program with the sandboxes' PATH, an empty HOME and no other variable.
    fn ask_as_sandbox(&self, program: &Path, question: &[&str]) -> io::Result<String> {
        let home = self.folder.with_file_name("empty-home");
        fs::create_dir_all(&home)?;
        let mut command = Command::new(program);
        command.args(question).env_clear().env("PATH", &self.folder).env("HOME", &home).current_dir(&home);
        Question::start(&mut command)?.answer()
    }
}

/// Whether this name or path is that of a known interpreter, with or without a version, as in `python3.12`.
pub fn is_interpreter(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or(program);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    SHELLS.contains(&unversioned) || RUNNERS.contains(&unversioned)
}

fn path_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

fn on_path(hidden: &[&str]) -> BTreeMap<OsString, PathBuf> {
    let mut programs = BTreeMap::new();
    for entry in path_folders().into_iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = entry.file_name();
        if !hidden.iter().any(|hidden| name == *hidden) {
            programs.entry(name).or_insert_with(|| entry.path());
        }
    }
    programs
}

/// The folders on PATH and the interpreters in them. `npm run` adds the plugin's own `node_modules`, which is no tool.
fn sources_of(programs: &BTreeMap<OsString, PathBuf>) -> Vec<PathBuf> {
    let mut sources = path_folders();
    sources.retain(|folder| !folder.ends_with("node_modules/.bin"));
    for (name, program) in programs {
        if name.to_str().is_some_and(is_interpreter) {
            sources.push(program.clone());
        }
    }
    sources
}

/// A script that refuses, and notes, any command that names the engine's package: it would install a real engine.
///
/// The path of a file that exists names no package, unless the file is a packed one.
fn guard(name: &str, real: Option<PathBuf>, refused: &str) -> String {
    let notes = Noted::Installs.file_name();
    let otherwise =
        real.map_or("exit 127".to_owned(), |real| format!("exec {} \"$@\"", shell_line([real.to_string_lossy()])));
    format!(
        r#"refuse() {{ echo "{name} $*" >> "$HOME/../{notes}"; exit 1; }}
for word; do
    case ${{word##*/}} in *{refused}*.tgz) refuse "$@";; esac
    [ -e "$word" ] || case ${{word#--*=}} in
        /*|./*|../*) ;;
        {refused}*|@{refused}*|*" {refused}"*|*" @{refused}"*|*:{refused}*|*:@{refused}*|http*{refused}*|git*{refused}*) refuse "$@";;
    esac
done
{otherwise}"#
    )
}
