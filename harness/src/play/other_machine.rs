//! Turns a sandbox into another user's machine.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::{LoadedPlugin, Machine};
use crate::os::{write_file, write_script};
use crate::plugin::Staged;
use crate::sandbox::Sandbox;
use crate::text::{name_of, shell_line};

/// Programs that Linux usually has, and that a new Mac does not.
const NOT_ON_MACOS: [&str; 17] = [
    "timeout", "flock", "setsid", "nproc", "tac", "shuf", "numfmt", "getent", "pidof", "free", "ionice", "taskset",
    "chrt", "watch", "wget", "gawk", "python",
];
/// 49 is what is left of the stub's exit code 9009 in one byte.
const STORE_STUB: &str = "echo 'Python was not found: this is the stub of the Microsoft Store' >&2; exit 49";
const GBK_DEFAULTS: &str = include_str!("gbk_defaults.py");

/// For each machine, what is installed there, or why it cannot be played.
pub type OtherInstalls = BTreeMap<Machine, Result<OtherInstall, String>>;

/// The plugin as it is on another machine.
#[derive(Clone, Serialize, Deserialize)]
pub struct OtherInstall {
    pub plugin: LoadedPlugin,
    pub staged: Staged,
    /// The program that is `python3` there, if it is not the usual one.
    pub python: Option<PathBuf>,
    /// Why the host finds no plugin there.
    pub refusal: Option<String>,
}

/// Returns the sandbox with a fresh HOME, and with the programs that `machine` has.
pub fn sandbox_on(machine: Machine, install: &OtherInstall, usual: &Sandbox) -> io::Result<Sandbox> {
    let name =
        (1..).map(|number| format!("{}-{number}", name_of(machine))).find(|name| !usual.world().join(name).exists());
    let name = name.unwrap_or_default();
    if machine == Machine::Linked {
        let real = format!("{name}-real");
        fs::create_dir(usual.world().join(&real))?;
        symlink(real, usual.world().join(&name))?;
    }
    let mut sandbox = usual.moved_to(&name)?;
    let scripts = scripts_on(machine, install, usual)?;
    let missing: &[&str] = if machine == Machine::MacosPrograms { &NOT_ON_MACOS } else { &[] };
    if scripts.is_empty() && missing.is_empty() {
        return Ok(sandbox);
    }
    sandbox.tools = usual.top.join(format!("{name}-programs"));
    fs::create_dir(&sandbox.tools)?;
    for (program, script) in &scripts {
        write_script(&sandbox.tools.join(program), script)?;
    }
    for entry in fs::read_dir(&usual.tools)?.flatten() {
        if !scripts.keys().chain(missing).any(|program| entry.file_name() == *program) {
            symlink(entry.path(), sandbox.tools.join(entry.file_name()))?;
        }
    }
    Ok(sandbox)
}

/// Returns the scripts that stand for the machine's Python programs.
fn scripts_on(machine: Machine, install: &OtherInstall, usual: &Sandbox) -> io::Result<BTreeMap<&'static str, String>> {
    let python = install.python.clone().unwrap_or(usual.tools.join("python3"));
    let mut run_python = format!("exec {} \"$@\"", quoted(&python));
    if machine == Machine::Gbk {
        let folder = usual.top.join("gbk");
        write_file(&folder.join("sitecustomize.py"), GBK_DEFAULTS)?;
        run_python = format!(
            r#"case "$PYTHONUTF8 $* " in "1 "*|*X" utf8 "*|*X" utf8=1 "*|*"Xutf8 "*) ;; *)
    export PYTHONIOENCODING="${{PYTHONIOENCODING:-gbk:surrogateescape}}" PYTHONPATH={}"${{PYTHONPATH:+:$PYTHONPATH}}" ;;
esac
{run_python}"#,
            quoted(&folder)
        );
    }
    let mut scripts = BTreeMap::new();
    if machine.is_windows() {
        // The launcher takes the version of Python as its first argument.
        scripts.insert("py", format!("case $1 in -3*|-V:*) shift ;; esac\n{run_python}"));
        let script = if machine == Machine::StoreStubs { STORE_STUB } else { &run_python };
        scripts.extend(["python3", "python"].map(|name| (name, script.to_owned())));
    } else if install.python.is_some() {
        scripts.extend(["python3", "python"].map(|name| (name, run_python.clone())));
    }
    Ok(scripts)
}

fn quoted(path: &Path) -> String {
    shell_line([path.to_string_lossy()])
}
