//! The `sh` script through which a host starts the program. On its usual path it starts no other process.
//!
//! Every line ends in a comment. It takes the carriage return that git may add on Windows, which `sh` would not accept.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::File;
use super::program::LoadedProgram;
use crate::dialect::{HOSTS, Hook, Host};

pub const LAUNCHER: &str = "respire.sh";

const FIND_ROOT: &str = "case $0 in */*) root=${0%/*} ;; *) root=. ;; esac #\n";
const CANNOT_RUN: &str = "Respire notice: this plugin has no program that can run on this machine, so nothing is recalled or saved. Tell the user.";

/// Returns the launcher's first lines, by which an earlier package is recognised.
fn heading(host: &Host) -> String {
    format!("#!/bin/sh\n# Written by respire-adapter for {}.\n", host.name)
}

/// Returns the host for which the package in `dir` was written, or `None` if there is no package.
pub fn host_of(dir: &Path) -> Option<&'static Host> {
    let script = String::from_utf8_lossy(&fs::read(dir.join(LAUNCHER)).ok()?).replace("\r\n", "\n");
    HOSTS.iter().find(|host| script.starts_with(&heading(host)))
}

/// Returns the launcher for `host`.
pub fn file(host: &Host, loaded: &LoadedProgram<'_>) -> File {
    let mut script = [heading(host).as_bytes(), FIND_ROOT.as_bytes()].concat();
    match loaded {
        LoadedProgram::Command(words) => {
            script.extend(b"exec");
            for word in *words {
                script.push(b' ');
                script.extend(quote(word.as_encoded_bytes()));
            }
        }
        LoadedProgram::Binary(build) => script.extend(run_build(host, &choose(build))),
        LoadedProgram::PerPlatform(builds) => {
            let arms: String = builds
                .iter()
                .map(|(machine, build)| format!("  {}) {} ;;\n", machine.pattern, choose(build)))
                .collect();
            let choice =
                format!("case $(uname -sm) in\n{arms}  *) give_up \"no build for $(uname -sm)\" \"$@\" ;;\nesac");
            script.extend(run_build(host, &choice));
        }
    }
    script.extend(format!(" \"$@\" --host {} --root \"$root\" #\n", host.name).bytes());
    File::executable(LAUNCHER, script)
}

/// Returns the shell line that selects a build. Its fingerprint gives the copy of each build a different name.
fn choose(build: &File) -> String {
    let mut hasher = DefaultHasher::new();
    build.bytes.hash(&mut hasher);
    format!("program=$root/{} fingerprint={:016x}", build.path, hasher.finish())
}

/// Returns the shell code that runs the build which `choice` selects.
fn run_build(host: &Host, choice: &str) -> Vec<u8> {
    let data = host.own_data_folder();
    let run = format!(
        r#"{choice}
if [ ! -x "$program" ]; then
  # Some installers drop the executable bit. The plugin's folder must not change, so a copy is run.
  copy=${{HOME:-$PLUGIN_DATA}}/{data}/respire-adapter-$fingerprint
  [ -x "$copy" ] || {{
    mkdir -p "${{copy%/*}}" && cp "$program" "$copy.$$" && chmod 700 "$copy.$$" && mv -f "$copy.$$" "$copy" && [ -x "$copy" ]
  }} || give_up "cannot run $program" "$@"
  program=$copy
fi
exec "$program""#
    );
    let code = [give_up(host), run.into_bytes()].concat();
    code.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b" #\n"[..])
}

/// Returns the shell function that runs when no build can be started.
///
/// In a hook it tells the model, in the host's dialect, and exits with code 0. As the MCP server it exits with code 1.
fn give_up(host: &Host) -> Vec<u8> {
    let mut function = b"give_up() {\n  printf 'respire: %s\\n' \"$1\" >&2\n  [ \"$2\" = hook ] || exit 1\n".to_vec();
    if let Some(hooks) = &host.hooks {
        let hook = if hooks.delivery.at_session_start { Hook::SessionStart } else { Hook::Prompt };
        function.extend(format!("  [ \"$3\" != {} ] || printf %s ", hook.argument()).bytes());
        function.extend(quote((hooks.context)(hook, CANNOT_RUN).as_bytes()));
        function.push(b'\n');
    }
    function.extend(b"  exit 0\n}\n");
    function
}

/// Quotes one word for the shell.
fn quote(word: &[u8]) -> Vec<u8> {
    let pieces: Vec<_> = word.split(|&byte| byte == b'\'').collect();
    [b"'", &pieces.join(&b"'\\''"[..])[..], b"'"].concat()
}
