//! The steps that play a case in a sandbox. They are the same for the real host and the emulation.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::case::{SecondTurn, default_handlers};
use super::{Case, TurnResult, write_files};
use crate::host::common::files::{self, Bom};
use crate::host::{Assume, Host, InstalledPlugin, Unknowns};
use crate::model::{Event, LoadedPlugin};
use crate::os::{remove_tree, write_file};
use crate::play::real::HARMLESS_COMMAND;
use crate::play::real::live_host;
use crate::play::{HookPlayer, PlayError, Player, Session};
use crate::plugin::Staged;
use crate::sandbox::Sandbox;
use crate::scenario::{Action, Prompt, Start};
use crate::text::shell_line;

pub const UUID: &str = "01234567-89ab-4def-8123-456789abcdef";
/// The time for a host to send its last signal, and for a surviving child to record that it is alive.
const CHILD_WAIT: Duration = Duration::from_millis(700);
const SANDBOX_PATH_BYTES: usize = 52;
const LONGEST_NAME: usize = "Worst-999".len();
const FUNCTIONS: &str = r#"PROBE=$TMPDIR/probe NOTES=$TMPDIR/probe/notes
note() { printf '%s\n' "$1" >> "$NOTES"; }
payload() { note "$(cat)"; }
after_the_turn() {
    tries=100
    while [ ! -e "$PROBE/ended" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.1; done
}
outlive() {
    tries=300
    while [ ! -e "$PROBE/over" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.1; done
    note "the child survived"
}"#;

/// The emulation's result for one case under one assumption.
#[derive(Debug, Serialize, Deserialize)]
pub struct Emulated {
    pub turns: Vec<TurnResult>,
    pub unknowns: BTreeSet<String>,
}

/// Creates a sandbox whose path has the same length in every run. A host may count a path towards a size limit.
pub fn sandbox_in(parent: &Path, name: &str, tools: &Path) -> std::io::Result<Sandbox> {
    let width = SANDBOX_PATH_BYTES.saturating_sub(parent.as_os_str().len() + 1).max(LONGEST_NAME);
    Sandbox::create(&parent.join(format!("{name:_<width$}")), tools)
}

/// Writes the case's plugin into the sandbox.
pub fn write_plugin(host: &dyn Host, case: &Case, sandbox: &Sandbox) -> Result<PathBuf, PlayError> {
    let default_plugin = || Some(live_host(host)?.probe_layout().plugin(&default_handlers(), &json!({})));
    let folder = sandbox.top.join("probe");
    write_files(&case.plugin.clone().or_else(default_plugin).unwrap_or_default(), &folder)?;
    Ok(folder)
}

/// Loads the plugin. If the emulation refuses it, returns a plugin without hooks.
pub fn load(host: &dyn Host, folder: &Path, unknowns: &Unknowns) -> LoadedPlugin {
    host.load(folder, unknowns).unwrap_or_else(|_| {
        // The real host must get the plugin under its own name. Otherwise it might refuse it only because of the name.
        let named = live_host(host)
            .and_then(|live| files::manifest_with(folder, &[live.probe_layout().manifest_file], Bom::Skipped).ok());
        match named {
            Some((_, plugin)) if !plugin.name.is_empty() => plugin,
            _ => LoadedPlugin { name: "probe".to_owned(), version: Some("1.0.0".to_owned()), ..Default::default() },
        }
    })
}

/// Returns the host's environment with `CANARY` added, which shows whether hooks inherit variables.
pub fn host_env(installed: &InstalledPlugin) -> BTreeMap<String, String> {
    installed.env.clone().into_iter().chain([("CANARY".to_owned(), "1".to_owned())]).collect()
}

/// Plays `case` in `sandbox`, which must be a fresh one.
pub fn emulate(
    host: &'static dyn Host,
    case: &Case,
    assumption: Assume,
    sandbox: &Sandbox,
) -> Result<Emulated, PlayError> {
    let folder = write_plugin(host, case, sandbox)?;
    let unknowns = Arc::new(Unknowns::new(assumption));
    let player = HookPlayer::install(
        host,
        &load(host, &folder, &unknowns),
        &Staged::unshared(&folder),
        sandbox,
        unknowns.clone(),
    )?;
    let mut session = player.open(UUID, Start::Startup, host_env(player.installed()))?;
    Ok(Emulated { turns: play(case, &player, &mut *session)?, unknowns: unknowns.asked() })
}

/// Plays the turns of `case`. `session` must be unused.
pub fn play(case: &Case, player: &dyn Player, session: &mut dyn Session) -> Result<Vec<TurnResult>, PlayError> {
    let installed = player.installed();
    write_scripts(case, installed)?;
    let mut turns = vec![turn(case, installed, session)?];
    match case.second_turn {
        None => {}
        Some(SecondTurn::SameSession) => turns.push(turn(case, installed, session)?),
        Some(second) => {
            session.end();
            let start = if second == SecondTurn::Resumed { Start::Resume } else { Start::Startup };
            let mut next_session = player.open(UUID, start, host_env(installed))?;
            turns.push(turn(case, installed, &mut *next_session)?);
        }
    }
    Ok(turns)
}

fn write_scripts(case: &Case, installed: &InstalledPlugin) -> Result<(), PlayError> {
    let folder = installed.tmp.join("probe");
    if folder.exists() {
        remove_tree(&folder)?;
    }
    // A host that runs hooks from a copy of the plugin puts the copy's path in `PLUGIN_ROOT`.
    let root = format!("ROOT=${{PLUGIN_ROOT:-{}}}", shell_line([installed.root_text()]));
    write_file(&folder.join("functions"), &format!("{root}\n{FUNCTIONS}\n"))?;
    for event in Event::ALL {
        let script = case.scripts.iter().rfind(|(own, _)| *own == event).map_or("", |(_, script)| script);
        write_file(&folder.join(event.name()), script)?;
    }
    Ok(())
}

fn turn(case: &Case, installed: &InstalledPlugin, session: &mut dyn Session) -> Result<TurnResult, PlayError> {
    let prompt = Prompt { parts: vec![case.prompt.unwrap_or("hello 记忆").to_owned()], image: None };
    let command = if case.cell.is_some() { HARMLESS_COMMAND } else { "touch made" };
    session.signal_turn_end(installed.tmp.join("probe/ended"));
    let tool_command = if case.calls_tool { Some(command.to_owned()) } else { None };
    let observed = session.act(&Action::turn(prompt, tool_command))?;
    if installed.project.join("made").exists() {
        return Err(PlayError::Host("the host ran the model's command without asking".to_owned()));
    }
    if case.lingers {
        sleep(CHILD_WAIT);
        write_file(&installed.tmp.join("probe/over"), "")?;
        sleep(CHILD_WAIT);
    }
    let file = installed.tmp.join("probe/notes");
    let notes = fs::read_to_string(&file).unwrap_or_default();
    write_file(&file, "")?;
    Ok(TurnResult::of(&observed, &notes, installed))
}
