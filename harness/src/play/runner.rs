//! The loop over a scenario's steps. For each step it prepares the sandbox and the engine, lets the player act, and
//! records what happened.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::Duration;

use super::config_files::{self, ConfigFiles};
use super::fake_codex::Reviewer;
use super::leftovers::Leftovers;
use super::other_machine::sandbox_on;
use super::proxy::Proxy;
use super::scripted_model::{ScriptedModel, ToolCaller, lessons_in, missing_tools, tools_in};
use super::{Activity, PlayContext, PlayError, Player, Session, fake_codex, mcp_client};
use crate::engine::{self, Engine, EngineSetup};
use crate::host::{Host, InstalledPlugin, Unknowns};
use crate::model::{
    ConfigPlace, Ending, EngineKind, EnginePlace, Feature, LibraryChange, Machine, ModelCommand, Observed, StepRecord,
    Transcript,
};
use crate::os::processes::children_cpu_seconds;
use crate::os::{now_ms, value_or_panic};
use crate::sandbox::{FileWatch, Noted, Sandbox};
use crate::scenario::{AFTER_CLOSING_TAG, Action, Check, EngineChange, Markers, Step, closing_tag};

/// How often the amount that the plugin has written is checked during a step.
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
    /// The agent that the plugin last started for a background review.
    reviewer: Reviewer,
    /// The sandbox of the author's machine.
    usual_sandbox: Sandbox,
    proxy: Option<Proxy>,
    /// What each step shows, if nothing can be played on the current machine.
    unplayable: Option<Observed>,
}

/// A step and the session that performs it. An MCP step has no session.
struct SessionStep<'a> {
    session_name: String,
    step: &'a Step,
    session: Option<Box<dyn Session>>,
}

/// Plays the scenario in `sandbox`, and returns the transcript.
pub fn play(context: &PlayContext, sandbox: Sandbox) -> Result<Transcript, PlayError> {
    let player = match context.install(&sandbox) {
        Err(PlayError::Refused(why)) => {
            let observed = Observed { refusal: Some(why), ..Observed::default() };
            return Ok(Transcript {
                steps: vec![StepRecord { observed, ..StepRecord::default() }],
                ..Transcript::default()
            });
        }
        installed => installed?,
    };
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
        reviewer: Reviewer::None,
        usual_sandbox: sandbox.clone(),
        proxy: None,
        unplayable: None,
        context,
        sandbox,
        player,
    };
    let mut transcript = Transcript { sandbox: runner.sandbox.top.display().to_string(), ..Transcript::default() };
    let steps: Vec<&Step> = context.scenario.steps().collect();
    for group in steps.chunk_by(|_, next| next.together) {
        let engine_waits = group[0].wait_ms() > 0;
        (context.on_activity)(if engine_waits { Activity::Waiting } else { Activity::Working });
        let records = runner.play_together(group, &transcript.steps)?;
        transcript.cut_short = records.iter().find_map(|record| reason_to_stop(record, engine_waits));
        transcript.steps.extend(records);
        if transcript.cut_short.is_some() {
            break;
        }
    }
    if let Some(last) = transcript.steps.last_mut() {
        runner.close(last)?;
    }
    runner.sessions.clear();
    let mut secrets = Vec::new();
    for check in context.scenario.checks() {
        if let Check::FilesNeverHold(secret) = check {
            secrets.push(secret.as_str());
        }
    }
    transcript.written = runner.watch.written(&secrets);
    transcript.unknowns = context.unknowns.asked();
    transcript.plugin_cpu_seconds = children_cpu_seconds();
    Ok(transcript)
}

/// Returns the config places that this scenario writes to, in order of priority.
fn config_places<'a>(context: &PlayContext<'a>) -> &'a [ConfigPlace] {
    let places = &context.promises.config_places;
    match context.scenario.config_place {
        Some(number) => places.get(number - 1..number).unwrap_or_default(),
        None => places,
    }
}

/// Returns why the scenario stops after this step, if it does.
///
/// A plugin that hangs, floods or fills the disk once would do so in every later step, and take as long each time.
fn reason_to_stop(record: &StepRecord, engine_waits: bool) -> Option<String> {
    let is_out_of_control =
        |ending: &Ending| matches!(ending, Ending::Abandoned | Ending::Flooded) || (ending.overran() && !engine_waits);
    let hook = record.hooks().iter().find(|hook| hook.awaited && is_out_of_control(&hook.output.ending));
    hook.map(|hook| format!("the {} hook: {}", hook.event_name(), hook.output.ending)).or(record.overflow.clone())
}

impl StepRunner<'_> {
    /// Plays a group of steps at the same time. Most groups have only one step.
    fn play_together(&mut self, group: &[&Step], earlier: &[StepRecord]) -> Result<Vec<StepRecord>, PlayError> {
        self.prepare(group[0])?;
        if let Some(observed) = self.unplayable.clone() {
            return Ok(vec![StepRecord { observed, ..StepRecord::default() }; group.len()]);
        }
        self.plant_closing_tag(earlier)?;
        let held_before = self.engine.memories()?;
        let mut session_steps = Vec::new();
        for step in group {
            self.current_session = step.session.clone().unwrap_or(self.current_session.clone());
            let is_left_out = step.in_review && !matches!(self.reviewer, Reviewer::RunsHooks(_));
            let session = if step.mcp.is_some() || is_left_out { None } else { Some(self.take_session(step)?) };
            session_steps.push(SessionStep { session_name: self.current_session.clone(), step, session });
        }
        let root = &self.player.installed().root;
        let mut permissions = Vec::new();
        if self.root_is_read_only(group[0]) {
            permissions = self.sandbox.make_read_only(root)?;
        }
        let began_ms = now_ms();
        let (observations, overflow) = self.perform(&mut session_steps);
        self.leftovers.await_worker();
        for (path, original) in permissions {
            // A hook may have made the file writable and removed it.
            let _ = std::fs::set_permissions(path, original);
        }
        let reviews = self.sandbox.take_notes(Noted::Reviews);
        if let Some(note) = reviews.last() {
            self.reviewer = Reviewer::noted(note, self.context.host);
        }
        let shared = StepRecord {
            began_ms,
            ended_ms: now_ms(),
            orphans: self.leftovers.new_orphans(),
            calls: self.engine.new_calls()?,
            log: self.watch.read_logs(),
            installs: self.sandbox.take_notes(Noted::Installs),
            proxied: self.proxy.as_ref().map(Proxy::new_requests).unwrap_or_default(),
            reviews: reviews.len() + self.player.take_reviews(),
            overflow,
            ..StepRecord::default()
        };
        let world = self.sandbox.world().display().to_string();
        let mut records = Vec::new();
        for (SessionStep { session_name, session, .. }, observed) in session_steps.into_iter().zip(observations) {
            let mut observed = observed?;
            for hook in observed.hooks.iter_mut().flatten() {
                hook.payload = hook.payload.replace(&world, "<sandbox>");
            }
            records.push(StepRecord { session: session_name.clone(), observed, ..shared.clone() });
            if let Some(session) = session {
                self.sessions.insert(session_name, session);
            }
        }
        if group[0].follow.is_some() {
            records[0].model_commands = self.let_model_follow(group[0], &mut records[0], earlier)?;
        }
        if !shared.calls.is_empty() || group[0].follow.is_some() {
            let library = LibraryChange::between(&held_before, &self.engine.memories()?);
            for record in &mut records {
                record.library = library.clone();
            }
        }
        Ok(records)
    }

    /// Puts the plugin's own closing tag into the title of each memory with `closes_wrapper`.
    fn plant_closing_tag(&self, earlier: &[StepRecord]) -> Result<(), PlayError> {
        let PlayContext { scenario, seed, .. } = *self.context;
        let markers = Markers::new(seed);
        let Some(tag) = closing_tag(earlier, &markers.all_memories(scenario)) else { return Ok(()) };
        for (name, memory) in scenario.memories.iter().filter(|(_, memory)| memory.closes_wrapper) {
            let marked = markers.memory(name, memory);
            self.engine.set_title(&marked.id, &format!("{} {tag}{AFTER_CLOSING_TAG}", marked.title))?;
        }
        Ok(())
    }

    /// Lets the scripted model act on all that the plugin has told this session.
    fn let_model_follow(
        &mut self,
        step: &Step,
        record: &mut StepRecord,
        earlier: &[StepRecord],
    ) -> Result<Vec<ModelCommand>, PlayError> {
        let PlayContext { host, scenario, seed, promises, .. } = *self.context;
        let fact = step.follow.as_deref().unwrap_or_default();
        let installed = InstalledPlugin { env: self.host_env(), ..self.player.installed().clone() };
        let conversation = earlier.iter().chain([&*record]).filter(|step| step.session == record.session);
        let lessons = lessons_in(conversation.flat_map(|step| &step.observed.seen), self.player.installed());
        let memories = Markers::new(seed).all_memories(scenario);
        let parent = memories.first().map_or("", |memory| &memory.id);
        let session = self.sessions.get_mut(&record.session).ok_or(PlayError::Unplayable)?.as_mut();
        let mut must_write = !record.calls.iter().any(|call| call.committed.is_some() && call.text.contains(fact));

        let mut commands = Vec::new();
        if host.info().has(Feature::ModelTools) {
            commands = missing_tools(&lessons, &record.observed.offered);
            let mut caller = ToolCaller { session: &mut *session, engine: self.engine.as_mut(), record, parent };
            commands.extend(caller.follow(fact, must_write, !step.no_parent)?);
            must_write &= !host.info().has(Feature::NoShell) && !commands.iter().any(|command| command.writes_fact);
        }
        let mut model =
            ScriptedModel { session, engine: self.engine.as_ref(), generation: promises.engine_generation, parent };
        commands.extend(model.follow(&lessons, fact, must_write)?);
        if !fact.is_empty()
            && lessons.iter().any(|lesson| !tools_in(&lesson.text).is_empty())
            && let Some(served) = mcp_client::tool_names(host, &installed, &self.context.unknowns)
        {
            commands.extend(model.try_tools(&lessons, &served, &installed.plugin.name, fact)?);
        }
        // The calls of the model, and of a guard that checks its commands, do not belong to the next step.
        self.engine.new_calls()?;
        Ok(commands)
    }

    /// Whether the plugin's folder is made read-only for this step, because the host runs hooks from a read-only copy.
    ///
    /// Servers run from the writable original. A scenario that looks for writes allows them, so that it can name the
    /// files.
    fn root_is_read_only(&self, step: &Step) -> bool {
        let PlayContext { host, mode, scenario, .. } = self.context;
        let looks_for_writes =
            scenario.checks().any(|check| matches!(check, Check::RootUntouched | Check::ShippedFilesKept));
        host.info().has(Feature::ReadOnlyCopy) && !mode.is_real() && step.mcp.is_none() && !looks_for_writes
    }

    /// Lets the host exit. What the plugin does or leaves behind during the exit counts towards the last step.
    fn close(&mut self, last: &mut StepRecord) -> Result<(), PlayError> {
        let Some(observed) = self.player.close()? else { return Ok(()) };
        last.observed.hooks.get_or_insert_default().extend(observed.hooks.into_iter().flatten());
        last.orphans.extend(self.leftovers.new_orphans());
        last.calls.extend(self.engine.new_calls()?);
        Ok(())
    }

    /// Makes the changes that `step` asks for in the sandbox, the engine and the config.
    fn prepare(&mut self, step: &Step) -> Result<(), PlayError> {
        if step.moves() {
            self.move_for(step)?;
        }
        if self.restarts_bot(step) {
            self.player.close()?;
        }
        self.engine.change(&step.engine, &step.faults)?;
        fake_codex::set_stalling(&self.sandbox, step.review_stalls)?;
        self.config.update(step);
        if step.config.is_some() || step.lower_config.is_some() || step.engine.at.is_some() || step.moves() {
            let engine = self.engine.path_at(EnginePlace::Config);
            let places = config_places(self.context);
            self.config.write(self.context.host, &self.sandbox, self.player.installed(), places, engine.as_deref())?;
        }
        self.extra_env.extend(step.env.clone());
        if let Some(bytes) = step.grow_log_to {
            self.watch.grow_logs(bytes)?;
        }
        if step.read_only_home {
            self.sandbox.make_read_only(&self.sandbox.home)?;
        }
        Ok(())
    }

    /// Whether a chat bot is started again for `step`, because that is about a session that starts with another engine.
    ///
    /// A bot tells no plugin that a session starts, so a plugin looks at its engine when the bot starts. The bot keeps
    /// running if the scenario goes back to an earlier session.
    fn restarts_bot(&self, step: &Step) -> bool {
        let PlayContext { host, promises, scenario, .. } = self.context;
        let is_open = |step: &Step| step.session.as_ref().is_some_and(|name| self.sessions.contains_key(name));
        let mut from_here = scenario.steps().skip_while(|other| !std::ptr::eq(*other, step));
        host.info().has(Feature::Chats)
            && promises.engine == EngineKind::Rsrs
            && step.engine != EngineChange::default()
            && step.session.is_some()
            && !from_here.any(is_open)
    }

    /// Ends all sessions, and installs the plugin again in the folder or on the machine that `step` names.
    fn move_for(&mut self, step: &Step) -> Result<(), PlayError> {
        self.sessions.clear();
        self.unplayable = None;
        self.proxy = if step.machine == Some(Machine::Proxy) { Some(Proxy::start()?) } else { None };
        let mut context = self.context.clone();
        if let Some(machine) = step.machine {
            let install = match context.other_installs.get(&machine).ok_or(PlayError::Unplayable)? {
                Ok(install) if install.refusal.is_some() => {
                    self.unplayable = Some(Observed { refusal: install.refusal.clone(), ..Observed::default() });
                    return Ok(());
                }
                Ok(install) => install,
                Err(why) => {
                    self.unplayable = Some(Observed { withheld: Some(why.clone()), ..Observed::default() });
                    return Ok(());
                }
            };
            self.sandbox = sandbox_on(machine, install, &self.usual_sandbox)?;
            (context.plugin, context.staged) = (&install.plugin, &install.staged);
        } else if let Some(name) = &step.move_to {
            self.sandbox = self.usual_sandbox.moved_to(name)?;
        }
        self.player = context.install(&self.sandbox)?;
        self.engine.move_to(&self.sandbox)?;
        self.watch = FileWatch::new(&self.sandbox, &self.player.installed().root);
        Ok(())
    }

    /// Returns the host's environment. A host reads it only once, so a variable is set if any step will need it.
    fn host_env(&self) -> BTreeMap<String, String> {
        let PlayContext { host, promises, scenario, .. } = self.context;
        let installed = self.player.installed();
        let mut env = installed.env.clone();
        if scenario.writes_config()
            && config_places(self.context).contains(&ConfigPlace::Variable)
            && let Some(path) = config_files::path_of(&ConfigPlace::Variable, *host, &self.sandbox, installed)
        {
            env.insert("RESPITE_CONFIG".to_owned(), path.display().to_string());
        }
        if let Some(path) = self.engine.path_at(EnginePlace::Variable) {
            env.insert(promises.engine_variable.clone(), path.display().to_string());
        }
        env.extend(self.engine.env());
        env.extend(self.proxy.iter().flat_map(Proxy::env));
        env.extend(self.extra_env.clone());
        env
    }

    /// Takes the current session out of the map. Opens a new one if there is none, or if `step` asks for a start.
    fn take_session(&mut self, step: &Step) -> Result<Box<dyn Session>, PlayError> {
        if let Some(session) = self.sessions.remove(&self.current_session)
            && step.start.is_none()
        {
            return Ok(session);
        }
        let uuid = Markers::new(self.context.seed).uuid("session", &self.current_session);
        let env = match &self.reviewer {
            Reviewer::RunsHooks(env) if step.in_review => env.clone(),
            _ => self.host_env(),
        };
        self.player.open(&uuid, step.start.unwrap_or_default(), env)
    }

    /// Performs all steps at once. Returns what each one observed, and a description if the plugin wrote too much.
    fn perform(&self, session_steps: &mut [SessionStep]) -> (Vec<Result<Observed, PlayError>>, Option<String>) {
        let PlayContext { host, unknowns, promises, seed, .. } = self.context;
        let parent = promises.store_needs_parent.then(|| Markers::new(*seed).parent().id);
        let (parent, reviewer) = (parent.as_deref(), &self.reviewer);
        let kills = session_steps.iter().any(|session_step| session_step.step.killed);
        let installed = &InstalledPlugin { env: self.host_env(), ..self.player.installed().clone() };
        std::thread::scope(|scope| {
            // Nothing is ever sent. Each thread holds a sender, so the channel closes when the last thread is done.
            let (sender, all_done) = mpsc::channel::<()>();
            let mut threads = Vec::new();
            for session_step in session_steps {
                let sender = sender.clone();
                threads.push(scope.spawn(move || {
                    let _held_until_done = sender;
                    if session_step.step.in_review && session_step.session.is_none() {
                        return Ok(reviewer.turn_without_hooks());
                    }
                    session_step.act(*host, installed, unknowns, parent)
                }));
            }
            drop(sender);
            let overflow = self.watch_until(&all_done, kills);
            let observations = threads.into_iter().map(|thread| value_or_panic(thread.join())).collect();
            (observations, overflow)
        })
    }

    /// Watches the plugin until `all_done` closes. If the plugin writes too much, kills its processes and returns a
    /// description of the problem. If `kills` is true, they are also killed as soon as all of them wait.
    fn watch_until(&self, all_done: &mpsc::Receiver<()>, kills: bool) -> Option<String> {
        let PlayContext { process_tree, on_activity, .. } = self.context;
        let mut overflow = None;
        while all_done.recv_timeout(OVERFLOW_CHECK_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
            let is_asleep = process_tree.is_asleep();
            on_activity(if is_asleep { Activity::Waiting } else { Activity::Working });
            overflow = overflow.or_else(|| self.watch.overflow());
            if overflow.is_some() || (kills && is_asleep) {
                process_tree.kill_all();
            }
        }
        overflow.or_else(|| self.watch.overflow())
    }
}

impl SessionStep<'_> {
    fn act(
        &mut self,
        host: &dyn Host,
        installed: &InstalledPlugin,
        unknowns: &Unknowns,
        parent: Option<&str>,
    ) -> Result<Observed, PlayError> {
        let action = Action::of(self.step, parent);
        if let Action::UseServer(usage) = &action {
            let server = mcp_client::use_server(host, installed, unknowns, usage);
            return Ok(Observed { server: Some(server), ..Observed::default() });
        }
        self.session.as_mut().ok_or(PlayError::Unplayable)?.act(&action)
    }
}
