//! An emulated command-hook host: installs the plugin, and runs the hooks of one event as the host would.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::process;
use super::session::HookSession;
use super::trust::Trust;
use crate::host::{
    Behaviour, Effect, EventData, HookHost, Host, InstalledPlugin, Launch, Outcome, Turn, Unknowns, lost_output,
};
use crate::model::{Feature, Hook, HookRun, LoadedPlugin, Output};
use crate::os::{lock, now_ms, write_file, write_script};
use crate::play::limits::KEPT_CHARACTERS;
use crate::play::{PlayError, Player, Session};
use crate::plugin::Staged;
use crate::sandbox::Sandbox;
use crate::scenario::Start;
use crate::text::{clip, shell_line};

pub struct HookPlayer {
    host: &'static dyn Host,
    installed: InstalledPlugin,
    sandbox: Sandbox,
    unknowns: Arc<Unknowns>,
    trust: Option<Arc<Trust>>,
    pasts: Arc<Pasts>,
    pub keeps_replays: bool,
}

/// Each session as it was last left, by its id. A host keeps that for when it is resumed.
type Pasts = Mutex<BTreeMap<String, Turn>>;

/// History files that go when the last hook of their event has ended.
pub(super) struct FleetingFiles(Vec<PathBuf>);

/// Runs the hooks of one event.
#[derive(Clone)]
pub(super) struct HookRunner {
    pub host: &'static dyn HookHost,
    pub behaviour: Behaviour,
    sandbox: Sandbox,
    unknowns: Arc<Unknowns>,
    trust: Option<Arc<Trust>>,
    pasts: Arc<Pasts>,
    keeps_replays: bool,
}

/// A finished hook, and what the host made of it.
pub(super) struct Ran {
    pub hook: Hook,
    pub run: HookRun,
    pub outcome: Outcome,
}

impl HookPlayer {
    pub fn install(
        host: &'static dyn Host,
        plugin: &LoadedPlugin,
        staged: &Staged,
        sandbox: &Sandbox,
        unknowns: Arc<Unknowns>,
    ) -> io::Result<Self> {
        let installed = InstalledPlugin::new(host, plugin, sandbox);
        staged.install(&installed.root)?;
        host.finish_install(&installed.root)?;
        installed.data.as_ref().map_or(Ok(()), std::fs::create_dir_all)?;
        let trust =
            host.info().has(Feature::TrustsContent).then(|| Arc::new(Trust::new(&staged.folder, &installed.root)));
        Ok(Self {
            host,
            installed,
            sandbox: sandbox.clone(),
            unknowns,
            trust,
            pasts: Arc::default(),
            keeps_replays: false,
        })
    }
}

impl Player for HookPlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        let host = self.host.hooks().ok_or_else(|| PlayError::Host("this host runs no command hooks".to_owned()))?;
        let runner = HookRunner {
            host,
            behaviour: host.behaviour(&self.unknowns),
            sandbox: self.sandbox.clone(),
            unknowns: self.unknowns.clone(),
            trust: self.trust.clone(),
            pasts: self.pasts.clone(),
            keeps_replays: self.keeps_replays,
        };
        Ok(Box::new(HookSession::new(runner, InstalledPlugin { env, ..self.installed.clone() }, uuid, start)))
    }
}

impl Drop for FleetingFiles {
    fn drop(&mut self) {
        self.0.iter().for_each(|file| drop(std::fs::remove_file(file)));
    }
}

impl HookRunner {
    /// Why the host runs none of the hooks now.
    pub fn distrust(&self) -> Option<String> {
        self.trust.as_ref()?.breach()
    }

    pub fn pasts(&self) -> MutexGuard<'_, BTreeMap<String, Turn>> {
        lock(&self.pasts)
    }

    pub fn write_history(&self, event_data: &EventData, turn: &Turn) -> FleetingFiles {
        let history = self.host.history(event_data, turn);
        for (path, content) in &history {
            // A read-only HOME costs the real host its history too, and it carries on.
            let _ = self.sandbox.write(path, content);
        }
        FleetingFiles(history.into_iter().map(|(path, _)| path).filter(|_| self.behaviour.fleeting_history).collect())
    }

    pub fn extend_rollout(&self, turn: &Turn) {
        if let Some((path, line)) = self.host.rollout(turn) {
            let earlier = std::fs::read_to_string(&path).unwrap_or_default();
            // As with the history, a host that cannot write carries on.
            let _ = self.sandbox.write(&path, &format!("{earlier}{line}\n"));
        }
    }

    pub fn payload(&self, event_data: &EventData, turn: &Turn) -> String {
        format!(
            "{}{}",
            self.host.payload(event_data, turn),
            if self.behaviour.newline_after_payload { "\n" } else { "" }
        )
    }

    pub fn run_all(&self, hooks: &[Hook], payload: &str, turn: &Turn) -> io::Result<Vec<Ran>> {
        let run = |hook| self.run(hook, payload, turn);
        let in_order = self.behaviour.one_hook_at_a_time || hooks.iter().any(|hook| hook.sequential);
        let finished: Vec<(Hook, HookRun)> = if in_order || hooks.len() < 2 {
            hooks.iter().map(run).collect::<io::Result<_>>()?
        } else {
            std::thread::scope(|scope| {
                let running: Vec<_> = hooks.iter().map(|hook| scope.spawn(move || run(hook))).collect();
                running
                    .into_iter()
                    .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    .collect::<io::Result<_>>()
            })?
        };
        let mut read: Vec<(&Output, Outcome)> =
            finished.iter().map(|(hook, run)| (&run.output, self.read(hook, &run.output, turn))).collect();
        self.host.combine(&mut read);
        let outcomes: Vec<Outcome> = read.into_iter().map(|(_, outcome)| outcome).collect();
        Ok(finished
            .into_iter()
            .zip(outcomes)
            .map(|((hook, run), outcome)| Ran { run: settled(run, &outcome), hook, outcome })
            .collect())
    }

    /// A hook that is not awaited can at most add context later.
    fn read(&self, hook: &Hook, output: &Output, turn: &Turn) -> Outcome {
        let outcome = self.host.read(hook, output, turn, &self.unknowns);
        let in_doubt = !self.behaviour.delivers_plain_late && !output.stdout.trim_start().starts_with('{');
        let arrives_late = || {
            self.behaviour.delivers_late
                && matches!(outcome.effect, Effect::Context(_))
                && !(in_doubt
                    && self.unknowns.assumes_worst("whether plain text from an `async` hook reaches the model"))
        };
        if hook.background && !arrives_late() { Outcome::NOTHING } else { outcome }
    }

    fn run(&self, hook: &Hook, payload: &str, turn: &Turn) -> io::Result<(Hook, HookRun)> {
        let launch = self.host.launch(hook, turn, &self.unknowns);
        let began_ms = now_ms();
        let detached_limit = |stdout: &str| self.host.detached_limit_ms(hook, stdout);
        let limit_ms = |stdout: &str| detached_limit(stdout).unwrap_or(hook.timeout_ms);
        let output = process::run(&launch, payload, &limit_ms, &self.behaviour)?;
        let run = HookRun {
            event: hook.event,
            command: hook.command.clone(),
            payload: clip(payload, KEPT_CHARACTERS),
            took_ms: now_ms().saturating_sub(began_ms),
            limit_ms: limit_ms(&output.stdout),
            awaited: !hook.background && detached_limit(&output.stdout).is_none(),
            misread: None,
            replay: self.keeps_replays.then(|| self.write_replay(&launch, payload)).transpose()?,
            began_ms,
            output,
        };
        Ok((hook.clone(), run))
    }

    fn write_replay(&self, launch: &Launch, payload: &str) -> io::Result<String> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let script = self.sandbox.top.join(format!("replay/hook-{}.sh", COUNT.fetch_add(1, Ordering::Relaxed)));
        let stdin = script.with_extension("json");
        write_file(&stdin, payload)?;
        let path = |path: &Path| shell_line([path.to_string_lossy()]);
        let words = launch.env.iter().map(|(name, value)| format!("{name}={value}")).chain(launch.argv.iter().cloned());
        write_script(
            &script,
            &format!("cd {} && exec env -i {} < {}", path(&launch.cwd), shell_line(words), path(&stdin)),
        )?;
        Ok(path(&script))
    }
}

/// The run as the transcript keeps it.
fn settled(run: HookRun, outcome: &Outcome) -> HookRun {
    let Output { ending, stdout, stderr } = &run.output;
    let output =
        Output { ending: ending.clone(), stdout: clip(stdout, KEPT_CHARACTERS), stderr: clip(stderr, KEPT_CHARACTERS) };
    HookRun { misread: lost_output(&run.output, outcome), output, ..run }
}
