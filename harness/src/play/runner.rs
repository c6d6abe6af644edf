//! Walks a scenario's steps: changes the world, has the player act, and records what happened.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::Duration;

use super::config_files::{self, ConfigFiles};
use super::leftovers::Leftovers;
use super::{PlayContext, PlayError, Player, Session, fake_codex, mcp_client};
use crate::engine::EngineSetup;
use crate::engine::{self, Engine};
use crate::host::InstalledPlugin;
use crate::model::{ConfigPlace, Ending, EnginePlace, Feature, Observed, StepRecord, Transcript};
use crate::os::now_ms;
use crate::os::processes::children_cpu_seconds;
use crate::sandbox::{FileWatch, Noted, Sandbox};
use crate::scenario::{Action, Check, Markers, Step};

const OVERFLOW_CHECK_EVERY: Duration = Duration::from_millis(500);

struct StepRunner<'a> {
    context: &'a PlayContext<'a>,
    sandbox: Sandbox,
    player: Box<dyn Player>,
    engine: Box<dyn Engine>,
    watch: FileWatch,
    config: ConfigFiles,
    extra_env: BTreeMap<String, String>,
    sessions: BTreeMap<String, Box<dyn Session>>,
    current_session: String,
    leftovers: Leftovers<'a>,
}

/// A step and the session that acts it; an MCP step has none.
struct SessionStep<'a> {
    session_name: String,
    step: &'a Step,
    session: Option<Box<dyn Session>>,
}

pub fn play(context: &PlayContext, sandbox: Sandbox) -> Result<Transcript, PlayError> {
    let player = context.install(&sandbox)?;
    let PlayContext { promises, scenario, seed, private_network, .. } = *context;
    let engine_setup = EngineSetup { promises, scenario, seed, private_network };
    let mut runner = StepRunner {
        engine: (engine::profile(promises.engine).start)(&engine_setup, &sandbox)?,
        watch: FileWatch::new(&sandbox, &player.installed().root),
        config: ConfigFiles::default(),
        extra_env: BTreeMap::new(),
        sessions: BTreeMap::new(),
        current_session: "main".to_owned(),
        leftovers: Leftovers::new(context),
        context,
        sandbox,
        player,
    };
    let mut transcript = Transcript::default();
    let steps: Vec<&Step> = context.scenario.steps().collect();
    for group in steps.chunk_by(|_, next| next.together) {
        let waits = group[0].wait_ms() > 0;
        (context.on_step)(waits);
        let records = runner.play_together(group)?;
        transcript.cut_short = records.iter().find_map(|record| reason_to_stop(record, waits));
        transcript.steps.extend(records);
        if transcript.cut_short.is_some() {
            break;
        }
    }
    if let Some(last) = transcript.steps.last_mut() {
        runner.close(last)?;
    }
    runner.sessions.clear();
    let checks = context.scenario.checks();
    let secrets: Vec<&str> = checks
        .filter_map(|check| if let Check::FilesNeverHold(secret) = check { Some(secret.as_str()) } else { None })
        .collect();
    transcript.written = runner.watch.written(&secrets);
    transcript.unknowns = context.unknowns.asked();
    transcript.plugin_cpu_seconds = children_cpu_seconds();
    Ok(transcript)
}

/// The config places that this scenario writes to, first place first.
fn config_places<'a>(context: &PlayContext<'a>) -> &'a [ConfigPlace] {
    let places = &context.promises.config_places;
    match context.scenario.config_place {
        Some(number) => places.get(number - 1..number).unwrap_or_default(),
        None => places,
    }
}

/// A plugin that runs away once would do so in every later step, at the full cost each time.
fn reason_to_stop(record: &StepRecord, engine_waits: bool) -> Option<String> {
    let runs_away =
        |ending: &Ending| matches!(ending, Ending::Abandoned | Ending::Flooded) || (ending.overran() && !engine_waits);
    let hook = record.hooks().iter().find(|hook| hook.awaited && runs_away(&hook.output.ending));
    hook.map(|hook| format!("the {} hook: {}", hook.event.name(), hook.output.ending)).or(record.overflow.clone())
}

impl StepRunner<'_> {
    fn play_together(&mut self, group: &[&Step]) -> Result<Vec<StepRecord>, PlayError> {
        self.prepare(group[0])?;
        let mut session_steps = Vec::new();
        for step in group {
            self.current_session = step.session.clone().unwrap_or(self.current_session.clone());
            let session = if step.mcp.is_some() { None } else { Some(self.take_session(step)?) };
            session_steps.push(SessionStep { session_name: self.current_session.clone(), step, session });
        }
        let root = &self.player.installed().root;
        let modes = if self.root_is_read_only(group[0]) { self.sandbox.make_read_only(root)? } else { Vec::new() };
        let began_ms = now_ms();
        let (observations, overflow) = self.perform(&mut session_steps);
        self.leftovers.await_worker();
        // A hook may have unlocked a file and removed it.
        modes.into_iter().for_each(|(path, mode)| drop(std::fs::set_permissions(path, mode)));
        let shared = StepRecord {
            began_ms,
            ended_ms: now_ms(),
            orphans: self.leftovers.new_orphans(),
            calls: self.engine.new_calls()?,
            log: self.watch.read_logs(),
            installs: self.sandbox.take_notes(Noted::Installs),
            reviews: self.sandbox.take_notes(Noted::Reviews).len() + self.player.take_reviews(),
            overflow,
            ..StepRecord::default()
        };
        let (mut records, world) = (Vec::new(), self.sandbox.world().display().to_string());
        for (SessionStep { session_name, session, .. }, observed) in session_steps.into_iter().zip(observations) {
            let mut observed = observed?;
            observed
                .hooks
                .iter_mut()
                .flatten()
                .for_each(|hook| hook.payload = hook.payload.replace(&world, "<sandbox>"));
            records.push(StepRecord { session: session_name.clone(), observed, ..shared.clone() });
            self.sessions.extend(session.map(|session| (session_name, session)));
        }
        Ok(records)
    }

    /// Servers run from the writable original. A scenario that looks for writes lets them through, to name the files.
    fn root_is_read_only(&self, step: &Step) -> bool {
        let PlayContext { host, mode, scenario, .. } = self.context;
        let looks_for_writes =
            scenario.checks().any(|check| matches!(check, Check::RootUntouched | Check::ShippedFilesKept));
        host.info().has(Feature::ReadOnlyCopy) && !mode.is_real() && step.mcp.is_none() && !looks_for_writes
    }

    /// What the plugin does as the host exits, and leaves behind then, counts towards the last step.
    fn close(&mut self, last: &mut StepRecord) -> Result<(), PlayError> {
        let Some(observed) = self.player.close()? else { return Ok(()) };
        last.observed.hooks.get_or_insert_default().extend(observed.hooks.into_iter().flatten());
        last.orphans.extend(self.leftovers.new_orphans());
        last.calls.extend(self.engine.new_calls()?);
        Ok(())
    }

    fn prepare(&mut self, step: &Step) -> Result<(), PlayError> {
        if let Some(name) = &step.move_to {
            self.sessions.clear();
            self.sandbox = self.sandbox.moved_to(name)?;
            self.player = self.context.install(&self.sandbox)?;
            self.engine.move_to(&self.sandbox)?;
            self.watch = FileWatch::new(&self.sandbox, &self.player.installed().root);
        }
        self.engine.change(&step.engine, &step.faults)?;
        fake_codex::set_stalling(&self.sandbox, step.review_stalls)?;
        self.config.update(step);
        if step.config.is_some() || step.lower_config.is_some() || step.engine.at.is_some() || step.move_to.is_some() {
            let engine = self.engine.path_at(EnginePlace::Config);
            let places = config_places(self.context);
            self.config.write(self.context.host, &self.sandbox, self.player.installed(), places, engine.as_deref())?;
        }
        self.extra_env.extend(step.env.clone());
        step.grow_log_to.map_or(Ok(()), |bytes| self.watch.grow_logs(bytes))?;
        if step.read_only_home {
            self.sandbox.make_read_only(&self.sandbox.home)?;
        }
        Ok(())
    }

    /// The host's environment. A host reads it once, so a variable is set if any step will need it.
    fn host_env(&self) -> BTreeMap<String, String> {
        let PlayContext { promises, scenario, .. } = self.context;
        let config =
            config_files::path_of(&ConfigPlace::Variable, self.context.host, &self.sandbox, self.player.installed());
        let uses_variable = scenario.writes_config() && config_places(self.context).contains(&ConfigPlace::Variable);
        let config = if uses_variable { config } else { None };
        let paths = [
            ("RESPITE_CONFIG", config),
            (promises.engine_variable.as_str(), self.engine.path_at(EnginePlace::Variable)),
        ];
        let mut env = self.player.installed().env.clone();
        env.extend(paths.into_iter().filter_map(|(name, path)| Some((name.to_owned(), path?.display().to_string()))));
        env.extend(self.engine.env());
        env.extend(self.extra_env.clone());
        env
    }

    fn take_session(&mut self, step: &Step) -> Result<Box<dyn Session>, PlayError> {
        match self.sessions.remove(&self.current_session).filter(|_| step.start.is_none()) {
            Some(session) => Ok(session),
            None => {
                let uuid = Markers::new(self.context.seed).uuid("session", &self.current_session);
                self.player.open(&uuid, step.start.unwrap_or_default(), self.host_env())
            }
        }
    }

    /// Acts all steps at once, while watching that the plugin does not fill the disk.
    fn perform(&self, session_steps: &mut [SessionStep]) -> (Vec<Result<Observed, PlayError>>, Option<String>) {
        let PlayContext { host, unknowns, process_tree, .. } = self.context;
        let installed = &InstalledPlugin { env: self.host_env(), ..self.player.installed().clone() };
        let act = |session_step: &mut SessionStep| match (Action::of(session_step.step), &mut session_step.session) {
            (Action::UseServer(usage), _) => {
                let server = mcp_client::use_server(*host, installed, unknowns, &usage);
                Ok(Observed { server: Some(server), ..Observed::default() })
            }
            (action, Some(session)) => session.act(&action),
            (_, None) => Err(PlayError::Unplayable),
        };
        std::thread::scope(|scope| {
            // Nothing is ever sent: the channel closes when the last actor is done.
            let (acting, all_done) = mpsc::channel::<()>();
            let start = |(session_step, acting)| {
                scope.spawn(move || {
                    let _acting = acting;
                    act(session_step)
                })
            };
            let actors: Vec<_> = session_steps.iter_mut().zip(std::iter::repeat(acting)).map(start).collect();
            let mut overflow = None;
            while all_done.recv_timeout(OVERFLOW_CHECK_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                (self.context.on_step)(process_tree.is_asleep());
                overflow = overflow.or_else(|| self.watch.overflow());
                if overflow.is_some() {
                    process_tree.kill_all();
                }
            }
            let observations =
                actors.into_iter().map(|actor| actor.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            (observations.collect(), overflow.or_else(|| self.watch.overflow()))
        })
    }
}
