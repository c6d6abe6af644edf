//! The programs on a sandbox's PATH. They are links to the caller's programs, except for the engine and the agents.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use super::Noted;
use crate::os::{Question, lock, write_script};
use crate::text::shell_line;

pub const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
/// The other programs that plugins are run with. Each of them answers `--version`.
const RUNNERS: [&str; 22] = [
    "python", "py", "pypy", "uv", "uvx", "pipx", "poetry", "node", "nodejs", "npx", "pnpm", "yarn", "tsx", "ts-node",
    "bun", "bunx", "deno", "ruby", "perl", "php", "pwsh", "jq",
];
const PACKAGE_MANAGERS: &[&str] = &["npm", "npx", "pnpm", "yarn", "bunx"];
/// The interpreters that are asked for their real path, with the arguments that ask. A version manager's shim would not
/// work in a sandbox, because it needs the caller's HOME.
const INTERPRETERS: &[(&str, &[&str])] =
    &[("python3", WHERE_IS_PYTHON), ("python", WHERE_IS_PYTHON), ("node", WHERE_IS_NODE), ("bun", WHERE_IS_NODE)];
const WHERE_IS_PYTHON: &[&str] = &["-Sc", "import sys; print(sys.executable)"];
const WHERE_IS_NODE: &[&str] = &["-p", "process.execPath"];

/// The folder of programs that all sandboxes of a run have on their PATH.
#[derive(Debug)]
pub struct Tools {
    pub folder: PathBuf,
    /// The interpreters and the folders that the programs in `folder` lead to.
    pub sources: Vec<PathBuf>,
    /// The interpreters that are on the caller's PATH but did not print their path, each with the error.
    unanswered: BTreeMap<&'static str, String>,
    /// The answers that [`Self::fault_of`] has given.
    faults: Mutex<BTreeMap<String, Option<String>>>,
}

impl Tools {
    /// Fills `folder` with the caller's programs, except the `hidden` ones.
    ///
    /// The package managers in the folder refuse any package that has `refused_word` in its name.
    pub fn gather(folder: &Path, hidden: &[&str], refused_word: &str) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let mut programs = programs_on_path(hidden);
        let mut tools = Self {
            folder: folder.to_owned(),
            sources: sources_of(&programs),
            unanswered: BTreeMap::new(),
            faults: Mutex::default(),
        };
        let mut asked = Vec::new();
        for (name, question) in INTERPRETERS {
            if let Some(program) = programs.remove(&OsString::from(name)) {
                asked.push((*name, Question::start(Command::new(program).args(*question))));
            }
        }
        for name in PACKAGE_MANAGERS {
            let real = programs.remove(&OsString::from(name));
            // `npm` is guarded even where it is not installed, so that an attempt to use it is always recorded.
            if real.is_some() || *name == "npm" {
                write_script(&folder.join(name), &install_guard_script(name, real, refused_word))?;
            }
        }
        // Lower case sorts last, and is linked first.
        for (name, program) in programs.iter().rev() {
            match symlink(program, folder.join(name)) {
                // On a disk that ignores case, `HEAD` and `head` are one name.
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                linked => linked?,
            }
        }
        for (name, question) in asked {
            match question.and_then(Question::answer) {
                Ok(real) => tools.add_interpreter(name, real.into())?,
                Err(cause) => {
                    tools.unanswered.insert(name, cause.to_string());
                }
            }
        }
        Ok(tools)
    }

    fn add_interpreter(&mut self, name: &str, real: PathBuf) -> io::Result<()> {
        let path = self.folder.join(name);
        // Python finds its virtual environment from the path that was run, so a link would lose the environment.
        if real.ancestors().nth(2).is_some_and(|prefix| prefix.join("pyvenv.cfg").is_file()) {
            write_script(&path, &format!("exec {} \"$@\"", shell_line([real.to_string_lossy()])))?;
        } else if real.is_file() {
            symlink(&real, path)?;
        }
        self.sources.push(real);
        Ok(())
    }

    /// Replaces the caller's Python by `program`. If that is a shim that needs the caller's HOME, the Python behind the
    /// shim is used.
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

    /// Returns why a sandbox cannot run `program`, and what to do about it. `program` is a name or an absolute path.
    ///
    /// The text continues a sentence after the word "which".
    pub fn fault_of(&self, program: &str) -> Option<String> {
        lock(&self.faults).entry(program.to_owned()).or_insert_with(|| self.find_fault(program)).clone()
    }

    fn find_fault(&self, program: &str) -> Option<String> {
        let path = self.folder.join(program);
        if !path.exists() {
            return Some(match self.unanswered.get(program) {
                Some(why) => format!("is on PATH but does not run ({why}); fix it and run again"),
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

/// Returns the programs on the caller's PATH by name, except the `hidden` ones.
fn programs_on_path(hidden: &[&str]) -> BTreeMap<OsString, PathBuf> {
    let mut programs = BTreeMap::new();
    for entry in path_folders().into_iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = entry.file_name();
        if !hidden.iter().any(|hidden| name == *hidden) {
            programs.entry(name).or_insert_with(|| entry.path());
        }
    }
    programs
}

/// Returns the folders on PATH and the interpreters in them. `node_modules/.bin` is left out, because `npm run` adds
/// the plugin's own one to PATH.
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

/// Returns a script that wraps a package manager. The script refuses and records any command that names the engine's
/// package, because that command would install a real engine.
///
/// The path of an existing file does not count as a package name, unless the file is a packed package.
fn install_guard_script(name: &str, real: Option<PathBuf>, refused: &str) -> String {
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
