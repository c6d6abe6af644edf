//! The runner for the hooks of one event. It writes the history files, runs the hooks, and interprets their output.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::process;
use super::trust::Trust;
use crate::host::{Behaviour, Effect, EventData, HookHost, Launch, Outcome, Turn, Unknowns, lost_output};
use crate::model::{Event, Hook, HookRun, Output};
use crate::os::{lock, now_ms, value_or_panic, write_file, write_script};
use crate::play::limits::KEPT_CHARACTERS;
use crate::sandbox::Sandbox;
use crate::text::{clip, shell_line};

/// The latest state of each session, with the one that was used last at the end. A host keeps this state so that the
/// session can be resumed.
pub(super) type SavedSessions = Mutex<Vec<Turn>>;

/// Runs hooks as one host would.
#[derive(Clone)]
pub(super) struct HookRunner {
    pub host: &'static dyn HookHost,
    pub behaviour: Behaviour,
    pub sandbox: Sandbox,
    pub unknowns: Arc<Unknowns>,
    pub trust: Option<Arc<Trust>>,
    pub saved_sessions: Arc<SavedSessions>,
    pub keeps_replays: bool,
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

    /// Returns the text that the hooks of this event get on stdin.
    pub fn payload(&self, event_data: &EventData, turn: &Turn) -> String {
        let mut payload = self.host.payload(event_data, turn).to_string();
        if self.behaviour.newline_after_payload {
            payload.push('\n');
        }
        payload
    }

    /// Runs `hooks` and interprets their output. The results are in the same order as `hooks`.
    pub fn run_all(&self, hooks: &[Hook], payload: &str, turn: &Turn) -> io::Result<Vec<FinishedHook>> {
        let runs = self.run_processes(hooks, payload, turn)?;
        let mut interpreted = Vec::new();
        for (hook, run) in hooks.iter().zip(&runs) {
            interpreted.push((&run.output, self.interpret(hook, &run.output, turn)));
        }
        if hooks.iter().all(|hook| Event::ALL.contains(&hook.event)) {
            self.host.combine(hooks, &mut interpreted, turn);
        }
        let outcomes: Vec<Outcome> = interpreted.into_iter().map(|(_, outcome)| outcome).collect();

        let mut finished = Vec::new();
        for ((hook, run), outcome) in hooks.iter().zip(runs).zip(outcomes) {
            finished.push(FinishedHook { hook: hook.clone(), run: for_transcript(run, &outcome), outcome });
        }
        Ok(finished)
    }

    /// Runs the hooks one after another or all at once, as the host would.
    fn run_processes(&self, hooks: &[Hook], payload: &str, turn: &Turn) -> io::Result<Vec<HookRun>> {
        let in_order = self.behaviour.one_hook_at_a_time || hooks.iter().any(|hook| hook.sequential);
        if in_order || hooks.len() < 2 {
            return hooks.iter().map(|hook| self.run(hook, payload, turn)).collect();
        }
        std::thread::scope(|scope| {
            let mut threads = Vec::new();
            for hook in hooks {
                threads.push(scope.spawn(move || self.run(hook, payload, turn)));
            }
            threads.into_iter().map(|thread| value_or_panic(thread.join())).collect()
        })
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

    fn run(&self, hook: &Hook, payload: &str, turn: &Turn) -> io::Result<HookRun> {
        let launch = self.host.launch(hook, turn, &self.unknowns);
        let began_ms = now_ms();
        let limit_ms = |stdout: &str| self.host.detached_limit_ms(hook, stdout).unwrap_or(hook.timeout_ms);
        let output = process::run(&launch, payload, &limit_ms, &self.behaviour)?;
        let is_detached = self.host.detached_limit_ms(hook, &output.stdout).is_some();
        Ok(HookRun {
            event: hook.event,
            command: hook.command.clone(),
            payload: clip(payload, KEPT_CHARACTERS),
            took_ms: now_ms().saturating_sub(began_ms),
            limit_ms: limit_ms(&output.stdout),
            awaited: !hook.background && !is_detached,
            misread: None,
            replay: if self.keeps_replays { Some(self.write_replay(&launch, payload)?) } else { None },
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
    let is_in_turn = Event::ALL.contains(&run.event);
    run.misread = if is_in_turn { lost_output(&run.output, outcome) } else { outcome.misread.clone() };
    run.output.stdout = clip(&run.output.stdout, KEPT_CHARACTERS);
    run.output.stderr = clip(&run.output.stderr, KEPT_CHARACTERS);
    run
}
