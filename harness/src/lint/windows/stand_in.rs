//! The hooks that a host runs on Windows, rewritten so that `sh` can run them here.

use std::sync::LazyLock;

use regex::Regex;

use super::command_line::{alternatives, program_name};
use crate::host::{HookHost, WindowsShell};
use crate::model::{Hook, LoadedPlugin};
use crate::sandbox::is_interpreter;
use crate::text::pattern;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"%(\w+)%|\$env:(\w+)|\$\{env:(\w+)\}"));
/// Words at the start that only hand the rest to a shell, and the ending of an interpreter's name.
static NOT_NEEDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\s*(?:&|cmd(?:\.exe)?(?:\s+/[a-z])+(?:\s+call)?)\s+|\b(py|python3?|node)\.exe\b|\s\d?>\s*(?:nul|\$null)\b",
    )
});

/// Returns the plugin with the commands that it has on Windows, or why those cannot run on this machine.
pub fn stand_in(host: &dyn HookHost, plugin: &LoadedPlugin) -> Result<LoadedPlugin, String> {
    let mut plugin = plugin.clone();
    // A turn without tools fires no other hook.
    plugin.other_hooks.clear();
    for hook in &mut plugin.hooks {
        let Some(on_windows) = host.on_windows(hook) else { continue };
        let mut command = on_windows.command(hook).to_owned();
        let is_for_windows =
            command != hook.command || on_windows.shell == WindowsShell::PowerShell && hook.shell.is_some();
        if is_for_windows && on_windows.shell != WindowsShell::GitBash {
            command = VARIABLE.replace_all(&command, "$${$1$2$3}").replace('\\', "/");
            command = NOT_NEEDED.replace_all(&command, "$1").into_owned();
        }
        if let Some(program) = windows_program(&command) {
            return Err(format!("on Windows the {} hook runs `{program}`, which cannot run here", hook.event_name()));
        }
        if is_for_windows && !is_plain(&command) {
            return Err(format!(
                "on Windows the {} hook is a script for its shell, which cannot run here",
                hook.event_name()
            ));
        }
        let shell = hook.shell.take().map(|shell| if is_for_windows { "sh".to_owned() } else { shell });
        *hook = Hook { command, shell, ..hook.clone() };
    }
    Ok(plugin)
}

/// Whether the command only starts interpreters with plain arguments, so that every shell reads it in the same way.
fn is_plain(command: &str) -> bool {
    let is_plain_word =
        |word: &&str| word.starts_with('"') || !word.contains(['(', '{', '$', '%', '`', '^', '@', ';', '|', '&']);
    alternatives(command).iter().all(|alternative| {
        alternative.programs().into_iter().all(is_interpreter) && alternative.tokens.iter().all(is_plain_word)
    })
}

/// Returns a program of the command that exists only on Windows.
fn windows_program(command: &str) -> Option<String> {
    let words = alternatives(command).into_iter().flat_map(|alternative| alternative.tokens);
    words.map(program_name).find(|name| {
        ["powershell", "pwsh", "cmd", "where", "errorlevel", "exist"].contains(&name.as_str())
            || [".exe", ".cmd", ".bat", ".ps1"].iter().any(|ending| name.ends_with(ending))
    })
}
