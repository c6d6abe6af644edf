//! A running Kimi Code, and the wait for its Stop hooks.
//!
//! Kimi answers a prompt first and runs the Stop hooks afterwards. A reminder then starts a turn of its own. ACP shows
//! neither the end of those hooks nor that no turn follows. So the harness adds a Stop hook of its own, the watcher,
//! which always fails. Kimi logs that failure when every Stop hook has ended, and its transcript shows whether a turn
//! followed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Acp, HostProcess};
use crate::host::Launch;
use crate::play::PlayError;
use crate::scenario::Prompt;
use crate::text::{js_json, shell_line};

/// The word by which the watcher is found in the host's log.
const WATCHER: &str = "conform-watcher";
/// The host's log, relative to HOME.
const LOG: &str = ".kimi-code/logs/kimi-code.log";
/// The file in which the watcher saves its payloads, relative to HOME.
pub(super) const PAYLOADS: &str = ".kimi-code/logs/stop-payloads.jsonl";

pub(super) struct KimiProcess {
    acp: Acp,
    home: PathBuf,
}

/// Returns the watcher's command. It uses only the shell's own commands, because a scenario may hide programs.
pub(super) fn watcher_command(home: &Path) -> String {
    let file = shell_line([home.join(PAYLOADS).to_string_lossy()]);
    format!(": {WATCHER}; read -r payload; printf '%s\\n' \"$payload\" >> {file}; exit 1")
}

impl KimiProcess {
    pub fn start(launch: &Launch, home: &Path) -> Result<Self, PlayError> {
        Ok(Self { acp: Acp::start(launch)?, home: home.to_owned() })
    }

    /// Waits for the Stop hooks of the turn that has just been answered, and for each turn that they start.
    fn await_stop_hooks(&mut self, stops_before: usize) -> Result<(), PlayError> {
        let home = self.home.clone();
        let ran_before_answer = first_payload(&home).is_some();
        let payload = self.acp.wait_for(|| first_payload(&home))?;
        let Some(transcript) = payload["transcript_path"].as_str().map(Path::new) else {
            // Older releases, such as 2.1.0, name no transcript. They answer when the Stop hooks have ended.
            if ran_before_answer {
                return Ok(());
            }
            return Err(PlayError::Host("this release of Kimi does not show when its Stop hooks end".to_owned()));
        };
        let mut stops = 1;
        loop {
            self.acp.wait_for(|| (logged_stops(&home) >= stops_before + stops).then_some(()))?;
            self.flush(transcript)?;
            if continuations(transcript) < stops {
                return Ok(());
            }
            stops += 1;
        }
    }

    /// Waits until the transcript holds all that the host has done so far.
    ///
    /// The host writes its records in order. Setting the mode that the session already has changes nothing, and adds a
    /// record to wait for.
    fn flush(&mut self, transcript: &Path) -> Result<(), PlayError> {
        let count = || records(transcript, "plan_mode.cancel").len();
        let before = count();
        self.acp.set_mode("default")?;
        self.acp.wait_for(|| (count() > before).then_some(()))
    }
}

impl HostProcess for KimiProcess {
    fn open(&mut self, resume: Option<&str>) -> Result<String, PlayError> {
        self.acp.open(resume)
    }

    fn turn(&mut self, prompt: &Prompt) -> Result<Option<String>, PlayError> {
        fs::write(self.home.join(PAYLOADS), "")?;
        let stops_before = logged_stops(&self.home);
        let refusal = self.acp.turn(prompt)?;
        if refusal.is_none() && self.acp.has_replied() {
            self.await_stop_hooks(stops_before)?;
        }
        Ok(refusal)
    }
}

/// Returns the text of a file, which is empty until the host has written the file.
fn text_so_far(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

fn first_payload(home: &Path) -> Option<Value> {
    js_json::parse(text_so_far(&home.join(PAYLOADS)).lines().next()?.as_bytes()).ok()
}

/// Returns how often all Stop hooks have ended, in any session.
fn logged_stops(home: &Path) -> usize {
    text_so_far(&home.join(LOG)).lines().filter(|line| line.contains(WATCHER)).count()
}

/// Returns how many turns Stop hooks have started since the user's last prompt.
fn continuations(transcript: &Path) -> usize {
    let prompts = records(transcript, "turn.prompt");
    prompts.iter().rev().take_while(|prompt| prompt["origin"]["name"] == "stop_hook").count()
}

/// Returns the transcript's records of one type.
fn records(transcript: &Path, kind: &str) -> Vec<Value> {
    let text = text_so_far(transcript);
    let likely = text.lines().filter(|line| line.contains(kind));
    likely
        .filter_map(|line| js_json::parse::<Value>(line.as_bytes()).ok())
        .filter(|record| record["type"] == kind)
        .collect()
}
