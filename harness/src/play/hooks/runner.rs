//! The runner for the hooks of one event. It writes the history files, runs the hooks, and interprets their output.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;

use super::dialect::Dialect;
use super::process;
use super::trust::Trust;
use crate::host::{Behaviour, Effect, EventData, HookHost, Launch, Outcome, Turn, Unknowns, lost_output};
use crate::model::{Event, Hook, HookRun, Output};
use crate::os::{lock, map_in_threads, now_ms, write_file, write_script};
use crate::play::PlayError;
use crate::play::limits::KEPT_CHARACTERS;
use crate::sandbox::Sandbox;
use crate::text::{clip, shell_line};

/// The latest state of each session, with the one that was used last at the end. A host keeps this state so that the
/// session can be resumed.
pub(super) type SavedSessions = Mutex<Vec<Turn>>;

pub(super) type Played<T> = Result<T, PlayError>;

/// Runs hooks as one host would.
#[derive(Clone)]
pub(super) struct HookRunner {
    pub host: &'static dyn HookHost,
    /// The script that speaks for a described host.
    pub script: Option<Arc<Dialect>>,
    pub behaviour: Behaviour,
    pub sandbox: Sandbox,
    pub unknowns: Arc<Unknowns>,
    pub trust: Option<Arc<Trust>>,
    pub saved_sessions: Arc<SavedSessions>,
    pub keeps_replays: bool,
}

/// A hook that is about to run.
pub(super) struct HookCall {
    pub hook: Hook,
    pub launch: Launch,
    pub stdin: String,
    /// The variables and arguments that a described host's script has added, as a report shows them.
    pub other_input: String,
    /// The step that a described host's script was told about.
    pub step: Value,
}

/// A hook that has run, with the host's interpretation of its output.
pub(super) struct FinishedHook {
    pub hook: Hook,
    pub run: HookRun,
    pub outcome: Outcome,
}

/// History files that are removed when this value is dropped, after the last hook of their event has ended.
pub(super) struct TemporaryFiles(Vec<PathBuf>);

impl Drop for TemporaryFiles {
    fn drop(&mut self) {
        for file in &self.0 {
            // The file may never have been written, or a hook may have removed it.
            let _ = std::fs::remove_file(file);
        }
    }
}

impl HookRunner {
    /// Returns why the host no longer trusts the plugin and runs none of its hooks, if that is so.
    pub fn why_untrusted(&self) -> Option<String> {
        self.trust.as_ref()?.why_lost()
    }

    pub fn saved_sessions(&self) -> MutexGuard<'_, Vec<Turn>> {
        lock(&self.saved_sessions)
    }

    /// Writes the history files for an event. Returns those that the host removes after the event.
    pub fn write_history(&self, event_data: &EventData, turn: &Turn) -> TemporaryFiles {
        let mut temporary = Vec::new();
        for (path, content) in self.host.history(event_data, turn) {
            // With a read-only HOME the real host cannot write its history either, and it continues without.
            let _ = self.sandbox.write(&path, &content);
            if self.behaviour.fleeting_history {
                temporary.push(path);
            }
        }
        TemporaryFiles(temporary)
    }

    /// Appends the model's latest reply to the rollout file, if the host keeps such a log of the conversation.
    pub fn extend_rollout(&self, turn: &Turn) {
        if let Some((path, line)) = self.host.rollout(turn) {
            let earlier = std::fs::read_to_string(&path).unwrap_or_default();
            // As with the history, a host that cannot write the file continues without it.
            let _ = self.sandbox.write(&path, &format!("{earlier}{line}\n"));
        }
    }

    /// Returns the process and the input of each of `hooks` that the host runs for this `payload`.
    ///
    /// `stdin` is given if the scenario replaces the hooks' input.
    pub fn prepare(
        &self,
        hooks: Vec<Hook>,
        payload: &Value,
        stdin: Option<&str>,
        turn: &Turn,
    ) -> Played<Vec<HookCall>> {
        let mut calls = Vec::new();
        for hook in hooks {
            let launch = self.host.launch(&hook, turn, &self.unknowns);
            let mut call =
                HookCall { hook, launch, stdin: String::new(), other_input: String::new(), step: Value::Null };
            if let Some(script) = &self.script {
                call.step = payload.clone();
                if !script.complete(&mut call, &self.sandbox)? {
                    continue;
                }
            } else {
                call.stdin = payload.to_string();
                if self.behaviour.newline_after_payload {
                    call.stdin.push('\n');
                }
            }
            if let Some(stdin) = stdin {
                stdin.clone_into(&mut call.stdin);
            }
            if call.stdin.len() <= self.behaviour.payload_limit {
                calls.push(call);
            }
        }
        Ok(calls)
    }

    /// Runs the hooks and interprets their output. The results are in the same order as `calls`.
    pub fn run_all(&self, calls: &[HookCall], turn: &Turn) -> Played<Vec<FinishedHook>> {
        let mut runs = self.run_processes(calls)?;
        let outcomes = match &self.script {
            Some(script) => {
                calls.iter().zip(&mut runs).map(|(call, run)| script.read(call, run)).collect::<Played<_>>()?
            }
            None => self.interpret_all(calls, &runs, turn),
        };
        let mut finished = Vec::new();
        for ((call, run), outcome) in calls.iter().zip(runs).zip(outcomes) {
            finished.push(FinishedHook { hook: call.hook.clone(), run: for_transcript(run, &outcome), outcome });
        }
        Ok(finished)
    }

    /// Runs the hooks one after another or all at once, as the host would.
    fn run_processes(&self, calls: &[HookCall]) -> io::Result<Vec<HookRun>> {
        let in_order = self.behaviour.one_hook_at_a_time || calls.iter().any(|call| call.hook.sequential);
        if in_order || calls.len() < 2 {
            return calls.iter().map(|call| self.run(call)).collect();
        }
        map_in_threads(calls, calls.len(), |call| self.run(call)).into_iter().collect()
    }

    /// Returns what the host does with the outputs of one event's hooks, with a note on each output that it loses.
    fn interpret_all(&self, calls: &[HookCall], runs: &[HookRun], turn: &Turn) -> Vec<Outcome> {
        let hooks: Vec<Hook> = calls.iter().map(|call| call.hook.clone()).collect();
        let mut interpreted = Vec::new();
        for (hook, run) in hooks.iter().zip(runs) {
            interpreted.push((&run.output, self.interpret(hook, &run.output, turn)));
        }
        if hooks.iter().all(|hook| Event::ALL.contains(&hook.event)) {
            self.host.combine(&hooks, &mut interpreted, turn);
            for (output, outcome) in &mut interpreted {
                outcome.misread = lost_output(output, outcome);
            }
        }
        interpreted.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Returns what the host does with a hook's output. An `async` hook can only add context to a later request.
    fn interpret(&self, hook: &Hook, output: &Output, turn: &Turn) -> Outcome {
        let outcome = if Event::ALL.contains(&hook.event) {
            self.host.read(hook, output, turn, &self.unknowns)
        } else {
            self.host.session_life().read(hook.event, output)
        };
        if !hook.background {
            return outcome;
        }
        if !self.behaviour.delivers_late || !matches!(outcome.effect, Effect::Context(_)) {
            return Outcome::NOTHING;
        }
        let is_plain_text = !output.stdout.trim_start().starts_with('{');
        if is_plain_text
            && !self.behaviour.delivers_plain_late
            && self.unknowns.assumes_worst("whether plain text from an `async` hook reaches the model")
        {
            return Outcome::NOTHING;
        }
        outcome
    }

    fn run(&self, call: &HookCall) -> io::Result<HookRun> {
        let HookCall { hook, launch, stdin: payload, other_input, .. } = call;
        let began_ms = now_ms();
        let limit_ms = |stdout: &str| self.host.detached_limit_ms(hook, stdout).unwrap_or(hook.timeout_ms);
        let output = process::run(launch, payload, &limit_ms, &self.behaviour)?;
        let is_detached = self.host.detached_limit_ms(hook, &output.stdout).is_some();
        Ok(HookRun {
            event: hook.event,
            host_event: hook.host_event.clone(),
            is_exit_code_accepted: None,
            command: hook.command.clone(),
            payload: clip(&format!("{payload}{other_input}"), KEPT_CHARACTERS),
            took_ms: now_ms().saturating_sub(began_ms),
            limit_ms: limit_ms(&output.stdout),
            awaited: !hook.background && !is_detached,
            misread: None,
            replay: if self.keeps_replays { Some(self.write_replay(launch, payload)?) } else { None },
            began_ms,
            output,
        })
    }

    /// Writes a script that repeats a hook run, and returns the command that runs the script.
    fn write_replay(&self, launch: &Launch, payload: &str) -> io::Result<String> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let script = self.sandbox.top.join(format!("replay/hook-{}.sh", COUNT.fetch_add(1, Ordering::Relaxed)));
        let stdin = script.with_extension("json");
        write_file(&stdin, payload)?;
        let variables = launch.env.iter().map(|(name, value)| format!("{name}={value}"));
        let command = shell_line(variables.chain(launch.argv.iter().cloned()));
        write_script(&script, &format!("cd {} && exec env -i {command} < {}", quoted(&launch.cwd), quoted(&stdin)))?;
        Ok(quoted(&script))
    }
}

fn quoted(path: &Path) -> String {
    shell_line([path.to_string_lossy()])
}

/// Returns the run as the transcript keeps it: with shortened output, and with a note on any output that the host lost.
fn for_transcript(mut run: HookRun, outcome: &Outcome) -> HookRun {
    run.misread.clone_from(&outcome.misread);
    run.output.stdout = clip(&run.output.stdout, KEPT_CHARACTERS);
    run.output.stderr = clip(&run.output.stderr, KEPT_CHARACTERS);
    run
}
