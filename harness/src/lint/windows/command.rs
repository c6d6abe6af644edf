//! Whether the host's shell on Windows can run a hook's command, and start an MCP server.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::command_line::{Alternative, alternatives, as_path, program_name, with_variable};
use crate::host::{HookHost, InstalledPlugin, Launch, Turn, Unknowns, WindowsShell};
use crate::judge::Criteria;
use crate::model::{Hook, Server};
use crate::plugin::{has_ending, is_script};
use crate::sandbox::Sandbox;
use crate::text::{pattern, quote};

/// Commands of `sh`, and programs of Unix, that Windows does not have on its `PATH`.
const UNIX_PROGRAMS: [&str; 22] = [
    "sh", "bash", "dash", "zsh", "exec", "env", "export", "test", "[", "[[", "command", "source", ".", "eval", "nohup",
    "setsid", "flock", "sed", "awk", "grep", "then", "{",
];
/// The endings of the files that Windows can start.
const PROGRAM_ENDINGS: [&str; 3] = ["exe", "cmd", "bat"];
static SH_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{?[A-Z_][A-Z0-9_]*\b(?::-[^}]*)?\}?"));
static CMD_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"%([A-Za-z_]\w+)%"));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\w+="));

/// A hook as the host starts it on Windows.
pub(super) struct WindowsHook {
    shell: WindowsShell,
    /// The command, after the host has replaced its placeholders.
    text: String,
    launch: Launch,
    /// The plugin's folder, as `launch` names it.
    installed_root: PathBuf,
}

/// Returns the problems of all commands, or why there is nothing to check.
pub fn problems(criteria: &Criteria, root: &Path) -> Result<Vec<String>, &'static str> {
    let mut problems: Vec<String> = Vec::new();
    let mut checked = criteria.plugin.servers.len();
    for (event, hook) in criteria.plugin.all_hooks() {
        let Some(on_windows) = WindowsHook::of(criteria, hook) else { continue };
        checked += 1;
        // The hooks of a plugin usually share one mistake, which is named once.
        if let Some(fault) = on_windows.fault(root)
            && !problems.iter().any(|problem| problem.contains(&fault))
        {
            let is_ignored = hook.windows_command.is_some() && !reads_windows_command(criteria, hook);
            let remark = if is_ignored { ". This host ignores `commandWindows`" } else { "" };
            problems
                .push(format!("the host runs the {event} hook with {}, and {fault}{remark}", on_windows.shell.name()));
        }
    }
    problems.extend(criteria.plugin.servers.iter().filter_map(|server| server_fault(server, root)));
    if checked == 0 { Err("no command of this plugin is known to run on Windows on this host") } else { Ok(problems) }
}

fn reads_windows_command(criteria: &Criteria, hook: &Hook) -> bool {
    criteria.host.hooks().and_then(|host| host.on_windows(hook)).is_some_and(|host| host.reads_windows_command)
}

fn server_fault(server: &Server, root: &Path) -> Option<String> {
    let name = program_name(&server.command);
    let in_plugin = server.command.split_once('/').map(|(_, rest)| root.join(rest)).filter(|file| file.is_file());
    let why = if UNIX_PROGRAMS.contains(&name.as_str()) || server.command.starts_with('/') {
        "Windows has no such program"
    } else if name == "python3" {
        "for most Windows users that is the Store's stub"
    } else if in_plugin.is_some_and(|file| !can_start(&file)) {
        "Windows cannot start that file as a program"
    } else {
        return None;
    };
    Some(format!("the MCP server is started with {}, and {why}", quote(&server.command)))
}

/// Whether Windows starts this file, or a file of the same name with the ending of a program.
fn can_start(file: &Path) -> bool {
    let has_twin = file.extension().is_none() && PROGRAM_ENDINGS.iter().any(|end| file.with_extension(end).is_file());
    has_twin || has_ending(file, &PROGRAM_ENDINGS)
}

impl WindowsHook {
    /// Returns `None` if it is not known what the host does on Windows.
    pub fn of(criteria: &Criteria, hook: &Hook) -> Option<Self> {
        let host: &dyn HookHost = criteria.host.hooks()?;
        let on_windows = host.on_windows(hook)?;
        let installed = InstalledPlugin::new(criteria.host, criteria.plugin, &Sandbox::imagined());
        let installed_root = installed.root.clone();
        let hook = Hook { command: on_windows.command(hook).to_owned(), ..hook.clone() };
        let launch = host.launch(&hook, &Turn::new(installed, String::new(), String::new()), &Unknowns::default());
        let text = match hook.args {
            Some(_) => launch.argv.iter().map(|word| format!("\"{word}\" ")).collect(),
            None => launch.argv.last()?.clone(),
        };
        Some(Self { shell: on_windows.shell, text, launch, installed_root })
    }

    /// Returns the plugin's files that the command names, relative to the plugin's folder.
    pub fn files(&self) -> Vec<PathBuf> {
        let words = alternatives(&self.text).into_iter().flat_map(|alternative| alternative.tokens);
        words.filter_map(|word| self.file_named_by(word)).collect()
    }

    /// Returns why the command cannot run. One alternative that can run is enough.
    fn fault(&self, root: &Path) -> Option<String> {
        let is_for_cmd = self.text.trim_start().to_lowercase().starts_with("cmd");
        if self.shell == WindowsShell::PowerShell && !is_for_cmd && ["||", "&&"].iter().any(|op| self.text.contains(op))
        {
            return Some("the PowerShell 5.1 that comes with Windows cannot parse `||` or `&&`".to_owned());
        }
        let mut first_fault = None;
        for alternative in alternatives(&self.text) {
            let fault = self.syntax_fault(&alternative).or_else(|| self.file_fault(&alternative, root))?;
            first_fault.get_or_insert(fault);
        }
        first_fault
    }

    fn syntax_fault(&self, alternative: &Alternative) -> Option<String> {
        let programs = alternative.programs();
        let starts_cmd = programs.iter().any(|program| ["cmd", "cmd.exe"].contains(&program_name(program).as_str()));
        if self.shell != WindowsShell::Cmd
            && !starts_cmd
            && let Some(variable) = alternative.tokens.iter().find_map(|word| CMD_VARIABLE.find(word))
        {
            return Some(format!("`{}` is not replaced there", variable.as_str()));
        }
        if self.shell == WindowsShell::GitBash {
            return None;
        }
        for program in programs {
            let is_unix_path = ["/bin/", "/usr/", "/opt/"].iter().any(|folder| as_path(program).starts_with(folder));
            let is_sh_test = program == "if" && alternative.tokens.contains(&"then");
            if is_unix_path || is_sh_test || UNIX_PROGRAMS.contains(&program_name(program).as_str()) {
                return Some(format!("Windows has no command `{}`", as_path(program)));
            }
            if ASSIGNMENT.is_match(program) {
                return Some(format!("`{program}` sets no variable there"));
            }
            if self.shell == WindowsShell::Cmd && program.trim_start_matches('"').starts_with("./") {
                return Some("a program's path cannot start with `./` there".to_owned());
            }
        }
        if self.shell == WindowsShell::PowerShell && alternative.tokens.first()?.starts_with(['"', '\'']) {
            return Some("a quoted program is only a string there, unless `&` comes before it".to_owned());
        }
        alternative.tokens.iter().find_map(|word| self.word_fault(word))
    }

    fn word_fault(&self, word: &str) -> Option<String> {
        let unset = CMD_VARIABLE
            .captures_iter(word)
            .find(|found| found[1].contains("PLUGIN_") && !self.launch.env.contains_key(&found[1].to_uppercase()));
        if let Some(variable) = unset {
            return Some(format!("the host does not set `{}`", &variable[0]));
        }
        let is_in_script_text = word.contains("$env:") || word.contains("${env:");
        if let Some(variable) =
            SH_VARIABLE.find(word).filter(|found| !is_in_script_text && found.as_str() != "$LASTEXITCODE")
        {
            return Some(format!("`{}` does not give the variable's value there", variable.as_str()));
        }
        match self.shell {
            WindowsShell::None => None,
            _ if word.contains("/dev/null") => Some("there is no `/dev/null` to write to".to_owned()),
            WindowsShell::Cmd if word.starts_with('\'') => Some("single quotes do not quote there".to_owned()),
            WindowsShell::Cmd if word == ";" => Some("`;` does not end a command there".to_owned()),
            WindowsShell::Cmd if word.starts_with('%') && word.contains("PLUGIN_ROOT%") => {
                Some("the plugin's path has no quotes, so it breaks at a space in the user's name".to_owned())
            }
            WindowsShell::PowerShell if word.starts_with('<') => Some("`<` is reserved there".to_owned()),
            _ => None,
        }
    }

    fn file_fault(&self, alternative: &Alternative, root: &Path) -> Option<String> {
        if alternative.programs().contains(&"cd") {
            return None;
        }
        for word in &alternative.tokens {
            let Some(file) = self.file_named_by(word) else { continue };
            let path = root.join(&file);
            let is_program = alternative.programs().contains(word);
            let exists = path.exists() || (path.extension().is_none() && can_start(&path));
            if !exists && (is_program || is_script(&path) || has_ending(&path, &PROGRAM_ENDINGS)) {
                return Some(format!("`{}` is not in the plugin", file.display()));
            }
            let is_own_script = self.shell == WindowsShell::PowerShell && has_ending(&path, &["ps1"]);
            if is_program && self.shell != WindowsShell::GitBash && !is_own_script && !can_start(&path) {
                return Some(format!("Windows cannot start `{}` as a program", file.display()));
            }
        }
        None
    }

    /// Returns the path in the plugin's folder that a word of the command stands for.
    fn file_named_by(&self, word: &str) -> Option<PathBuf> {
        let mut word = as_path(word);
        for (name, value) in self.launch.env.iter().filter(|(_, value)| Path::new(value) == self.installed_root) {
            word = with_variable(&word, name, value);
        }
        let looks_like_path = word.contains('/') || is_script(word.as_ref());
        if !looks_like_path || word.contains(['$', '%', '=', '<', '>', ':', ' ']) {
            return None;
        }
        self.launch.cwd.join(word).strip_prefix(&self.installed_root).ok().map(Path::to_owned)
    }
}
