//! How a host starts a hook on Windows. All of this is known from the hosts' source.

use crate::model::Hook;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WindowsShell {
    Cmd,
    #[serde(rename = "powershell")]
    PowerShell,
    GitBash,
    /// The host starts the program itself.
    None,
}

/// What a host does with one hook on Windows.
#[derive(Debug, Clone, Copy)]
pub struct OnWindows {
    pub shell: WindowsShell,
    /// Whether `commandWindows` replaces `command`.
    pub reads_windows_command: bool,
    /// Whether the host sets `PYTHONUTF8=1`.
    pub sets_python_utf8: bool,
}

impl OnWindows {
    /// Describes a host whose shell is `usual`, unless the hook has `args` or names another shell.
    pub fn in_shell(usual: WindowsShell, hook: &Hook) -> Self {
        let shell = match hook.shell.as_deref() {
            _ if hook.args.is_some() => WindowsShell::None,
            Some(name) if name.contains("powershell") || name.contains("pwsh") => WindowsShell::PowerShell,
            Some(name) if name.ends_with("sh") => WindowsShell::GitBash,
            _ => usual,
        };
        Self { shell, reads_windows_command: false, sets_python_utf8: false }
    }

    /// Returns the command that the host runs for `hook`.
    pub fn command(self, hook: &Hook) -> &str {
        hook.windows_command.as_deref().filter(|_| self.reads_windows_command).unwrap_or(&hook.command)
    }
}

impl WindowsShell {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cmd => "`cmd`",
            Self::PowerShell => "PowerShell",
            Self::GitBash => "Git Bash",
            Self::None => "no shell",
        }
    }
}
