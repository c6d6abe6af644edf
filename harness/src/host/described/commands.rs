//! The table `[commands]` of `host.toml`: how a host starts a hook, waits for it and ends it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::description::Moment;
use crate::host::{Assume, Behaviour, Finish, InstalledPlugin, Launch, OnTimeout, StartTime, Turn, WindowsShell};
use crate::model::Hook;

/// In the best case, a host without a known limit continues a turn this often.
const FEW_CONTINUATIONS: u32 = 3;

/// How the host runs a hook. A fact that has no default is unknown if it is left out.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    /// The shell, which gets `-c` and the command; `/bin/sh` if left out.
    shell: Option<String>,
    /// The shell on Windows. If left out, the commands are not checked for Windows.
    pub windows_shell: Option<WindowsShell>,
    /// The folder in which a hook starts.
    cwd: Option<Folder>,
    /// The environment variables that the host adds, each with what it holds.
    pub variables: BTreeMap<String, Content>,
    /// The texts that the host replaces in a command, each with what it becomes.
    pub placeholders: BTreeMap<String, Content>,
    /// The only variables of its own environment that the host passes on. If left out, it passes on all.
    pub passes_only: Option<Vec<String>>,
    /// What a hook's stdin and stdout are.
    streams: Option<Streams>,
    /// When a hook counts as finished.
    waits_for: Option<WaitsFor>,
    /// What the host ends when a hook runs past its timeout.
    timeout_kills: Option<TimeoutKills>,
    /// Whether the hooks of one event run one after another.
    in_order: Option<bool>,
    /// How often hooks can continue one turn. Write `"unlimited"` if there is no limit.
    continuations: Option<Continuations>,
    /// Whether the start hooks wait for the first prompt; false if left out.
    starts_with_first_prompt: bool,
    /// Whether a resumed session runs no start hooks; false if left out.
    resumes_without_start: bool,
    /// The name of the model's shell tool; `Bash` if left out.
    pub shell_tool: Option<String>,
    /// For some moments, a sentence that says what a hook must print. A report gives it when a hook's output is lost.
    pub advice: BTreeMap<Moment, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Folder {
    /// The plugin's own folder.
    Plugin,
    /// The user's project.
    Project,
}

/// What a variable or a placeholder holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    /// The plugin's own folder.
    Plugin,
    /// The plugin's data folder.
    Data,
    /// The user's project.
    Project,
    /// The id of the session.
    Session,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Streams {
    Pipes,
    /// As under Node and Bun. A hook cannot open `/dev/stdin` then.
    Sockets,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum WaitsFor {
    /// The hook has exited.
    Exit,
    /// The hook has exited, and no child of it holds its output open.
    ClosedOutput,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum TimeoutKills {
    /// The hook and its children.
    Group,
    /// Only the process that the host started.
    Shell,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`continuations` is a whole number, or \"unlimited\"")]
enum Continuations {
    AtMost(u32),
    Unlimited(Unlimited),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Unlimited {
    Unlimited,
}

impl Commands {
    /// Returns the keys of the facts that are unknown.
    pub fn unknown_keys(&self) -> Vec<&'static str> {
        let facts = [
            ("cwd", self.cwd.is_none()),
            ("streams", self.streams.is_none()),
            ("waits_for", self.waits_for.is_none()),
            ("timeout_kills", self.timeout_kills.is_none()),
            ("in_order", self.in_order.is_none()),
            ("continuations", self.continuations.is_none()),
        ];
        facts.into_iter().filter(|(_, is_unknown)| *is_unknown).map(|(key, _)| key).collect()
    }

    /// Whether a Stop hook cannot continue a turn a second time.
    pub fn continues_only_once(&self) -> bool {
        self.continuations == Some(Continuations::AtMost(1))
    }

    /// Returns the host's behaviour, with `assumption` for the facts that are unknown.
    pub fn behaviour(&self, assumption: Assume) -> Behaviour {
        let is_worst = assumption == Assume::Worst;
        let waits_for_output = self.waits_for.map_or(is_worst, |fact| fact == WaitsFor::ClosedOutput);
        let spares_children = self.timeout_kills.map_or(is_worst, |fact| fact == TimeoutKills::Shell);
        Behaviour {
            socket_stdio: self.streams.map_or(is_worst, |fact| fact == Streams::Sockets),
            finish: if waits_for_output { Finish::ExitAndClosedPipes } else { Finish::Exit },
            on_timeout: if spares_children { OnTimeout::KillShellOnly } else { OnTimeout::KillGroup },
            one_hook_at_a_time: self.in_order.unwrap_or(!is_worst),
            continuations: match self.continuations {
                Some(Continuations::AtMost(limit)) => Some(limit),
                None if !is_worst => Some(FEW_CONTINUATIONS),
                Some(Continuations::Unlimited(_)) | None => None,
            },
            start: if self.starts_with_first_prompt { StartTime::BeforeFirstPrompt } else { StartTime::WhenOpened },
            resumes_without_start: self.resumes_without_start,
            fires_around_requests: true,
            gives_every_reason: true,
            ..Behaviour::default()
        }
    }

    /// Returns the process that the host starts for `hook`.
    pub fn launch(&self, hook: &Hook, turn: &Turn, assumption: Assume) -> Launch {
        let installed = &turn.installed;
        let mut argv = match &hook.args {
            Some(args) => [std::slice::from_ref(&hook.command), args].concat(),
            None => vec![self.shell.clone().unwrap_or("/bin/sh".to_owned()), "-c".to_owned(), hook.command.clone()],
        };
        for (placeholder, content) in &self.placeholders {
            for word in &mut argv {
                *word = word.replace(placeholder, &content.text(installed, &turn.session_id));
            }
        }
        let mut env = installed.env.clone();
        if let Some(passed) = &self.passes_only {
            env.retain(|name, _| passed.contains(name));
        }
        for (name, content) in &self.variables {
            env.insert(name.clone(), content.text(installed, &turn.session_id));
        }
        let is_in_plugin = self.cwd.map_or(assumption == Assume::Best, |fact| fact == Folder::Plugin);
        Launch { argv, cwd: if is_in_plugin { &installed.root } else { &installed.project }.clone(), env }
    }
}

impl Content {
    fn text(self, installed: &InstalledPlugin, session_id: &str) -> String {
        match self {
            Self::Plugin => installed.root_text(),
            Self::Data => installed.data_text(),
            Self::Project => installed.project_text(),
            Self::Session => session_id.to_owned(),
        }
    }
}
