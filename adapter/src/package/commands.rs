//! The commands with which a host starts the program, on each platform.

use serde_json::{Value, json};

use super::program::WINDOWS_PROGRAM;
use super::{File, LAUNCHER, Platforms};
use crate::dialect::Hook;

const MCP_SCRIPT: &str = "respire-mcp.mjs";

/// The way in which a host runs a hook on Windows.
#[derive(Clone, Copy)]
pub enum WindowsShell {
    /// Git Bash runs `command`.
    GitBash,
    /// `cmd` runs `command`.
    Cmd,
    /// `cmd` runs `commandWindows`.
    OwnCommandInCmd,
    /// PowerShell or `cmd` runs `commandWindows`, after the host has replaced `${NAME}`.
    OwnCommandInAnyShell,
}

/// Returns an object with the commands and the timeout of a hook.
///
/// Prefer a `root` of the form `$NAME`. Hosts paste the value of `${NAME}` into the command as text, and the shell then
/// interprets any `$` or quote in the path.
pub fn hook_handler(root: &str, shell: WindowsShell, platforms: &Platforms, hook: Hook, timeout_seconds: u32) -> Value {
    let arguments = format!("hook {}", hook.argument());
    // If an update has removed the folder, `sh` would exit 2, and that blocks the user's prompt.
    let if_present = format!("-f \"{root}/{LAUNCHER}\" && exec sh \"{root}/{LAUNCHER}\" {arguments}");
    let mut handler = json!({"command": format!("test {if_present}"), "timeout": timeout_seconds});
    if !platforms.has_windows() {
        return handler;
    }
    let variable = root.trim_matches(['$', '{', '}']);
    let program = WINDOWS_PROGRAM.replace('/', "\\");
    let in_cmd = format!("\"%{variable}%\\{program}\" {arguments}");
    match shell {
        WindowsShell::GitBash => {}
        // `sh` reads the first word as `test`. For `cmd` it is a name that no file can have, so `cmd` goes on after
        // the `||`. A plain `test` would make it run a `test.bat` in the user's project.
        WindowsShell::Cmd => handler["command"] = json!(format!("${{{variable}:+test}} {if_present} || {in_cmd}")),
        WindowsShell::OwnCommandInCmd => handler["commandWindows"] = json!(in_cmd),
        // PowerShell runs a quoted path only after `&`, which `cmd` refuses. Both can start `cmd`.
        WindowsShell::OwnCommandInAnyShell => {
            handler["commandWindows"] = json!(format!("cmd /d /c call \"${{{variable}}}\\{program}\" {arguments}"));
        }
    }
    handler
}

/// Returns the same for a host that starts a hook in the package's folder, with `sh` or on Windows with `cmd`.
pub fn handler_in_root(platforms: &Platforms, hook: Hook, timeout_seconds: u32) -> Value {
    let arguments = format!("hook {}", hook.argument());
    let mut command = format!("exec sh ./{LAUNCHER} {arguments}");
    if platforms.has_windows() {
        // As above, only `sh` can run the first word. There are no quotes, because a host may escape them for `cmd`.
        let program = WINDOWS_PROGRAM.replace('/', "\\");
        command = format!("${{PWD:+exec}} sh ./{LAUNCHER} {arguments} || .\\{program} {arguments}");
    }
    json!({"command": command, "timeout": timeout_seconds})
}

/// The command of the MCP server. No host runs it in a shell, or takes another one for Windows.
pub struct McpCommand {
    pub command: String,
    pub args: Vec<String>,
    /// The file that the command needs besides the launcher and the program.
    pub script: Option<File>,
}

impl McpCommand {
    /// Returns the command for a host that can start a file of the package. `root` names the package in an argument.
    pub fn new(root: &str, platforms: &Platforms) -> Self {
        if platforms.is_only_windows() {
            return Self { command: format!("./{WINDOWS_PROGRAM}"), args: vec!["mcp".to_owned()], script: None };
        }
        Self::on_path(root, platforms)
    }

    /// Returns the command for a host that can start only a program on `PATH`. Windows has no `sh` there.
    pub fn on_path(root: &str, platforms: &Platforms) -> Self {
        if platforms.has_windows() {
            let script = File::new(MCP_SCRIPT, include_str!("../../shims/respire-mcp.mjs"));
            return Self {
                command: "node".to_owned(),
                args: vec![format!("{root}/{MCP_SCRIPT}")],
                script: Some(script),
            };
        }
        Self { command: "sh".to_owned(), args: vec![format!("{root}/{LAUNCHER}"), "mcp".to_owned()], script: None }
    }
}
