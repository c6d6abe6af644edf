//! The fake `rsrs`. It is installed in a sandbox as small scripts that run the harness's own executable.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use fake_rsrs::{Call, Fault, Request, Runtime, Setup, State, Transport};

use super::{Engine, EngineError, EngineSetup};
use crate::model::{EngineCall, EnginePlace, HeldMemory};
use crate::sandbox::Sandbox;
use crate::scenario::{EngineChange, MarkedMemory, Markers};
use crate::text::name_of;

/// The hidden subcommand that the installed scripts run.
pub const COMMAND: &str = "__engine";
const OTHER_ENTRIES: u32 = 42;

pub struct Rsrs {
    fake: fake_rsrs::Engine,
    runtime: Option<Runtime>,
    sandbox: Sandbox,
    places: Vec<EnginePlace>,
    missing: bool,
    installed: Vec<PathBuf>,
    has_faults: bool,
    calls_read: usize,
}

/// Runs one call of the fake engine. `args` is the whole command line, including the program's path.
pub fn serve(args: &[OsString]) -> ExitCode {
    fake_rsrs::serve(&args[..2], args[2..].to_vec())
}

impl Rsrs {
    pub fn start(sandbox: &Sandbox, setup: &EngineSetup) -> Result<Self, EngineError> {
        let EngineSetup { promises, scenario, seed, .. } = *setup;
        let markers = Markers::new(seed);
        let memories = scenario.memories.iter().map(|(name, memory)| {
            let marked = markers.memory(name, memory);
            let score = Some(marked.score as f32);
            fake_rsrs::Memory {
                id: Some(marked.id),
                title: marked.title,
                content: marked.body,
                trivial: memory.trivial,
                score,
                superseded_by: memory.superseded_by.as_ref().map(|newer| markers.uuid("memory", newer)),
                ..Default::default()
            }
        });
        let mut memories: Vec<_> = memories.collect();
        if promises.store_needs_parent {
            let MarkedMemory { id, title, body, .. } = markers.parent();
            memories.push(fake_rsrs::Memory { id: Some(id), title, content: body, ..Default::default() });
        }
        let setup = Setup {
            generation: promises.engine_generation,
            memories,
            filler: OTHER_ENTRIES,
            model: true,
            seed,
            debris_marker: markers.debris(),
            home: sandbox.home.clone(),
            ..Setup::default()
        };
        let fake = fake_rsrs::Engine::create(&sandbox.top.join("engine"), &setup)?;
        let mut engine = Self {
            fake,
            runtime: None,
            sandbox: sandbox.clone(),
            places: vec![EnginePlace::Path],
            missing: false,
            installed: Vec::new(),
            has_faults: false,
            calls_read: 0,
        };
        engine.install()?;
        Ok(engine)
    }

    /// Starts serving the engine over HTTP too. The real Runtime's port is used only in a private network.
    pub fn listen(&mut self, private_network: bool) -> Result<(), EngineError> {
        self.runtime = Some(Runtime::start(&self.fake, if private_network { fake_rsrs::RUNTIME_PORT } else { 0 })?);
        Ok(())
    }

    fn install(&mut self) -> Result<(), EngineError> {
        for path in self.fake.runtime_files()? {
            self.sandbox.claim(&path);
        }
        for path in self.installed.drain(..) {
            std::fs::remove_file(path)?;
        }
        if self.missing {
            return Ok(());
        }
        let program = [std::env::current_exe()?.into(), COMMAND.into()];
        for place in &self.places {
            let Some(path) = self.path_at(*place).filter(|path| !self.installed.contains(path)) else { continue };
            self.sandbox.claim(&path);
            self.fake.install(&path, &program, &name_of(place))?;
            self.installed.push(path);
        }
        Ok(())
    }

    /// Returns a command line as reports show it. A process of the fake engine is shown as `rsrs`.
    pub fn disguise(command: &str) -> String {
        if command.contains(&format!(" {COMMAND} ")) { "rsrs".to_owned() } else { command.to_owned() }
    }
}

impl Engine for Rsrs {
    fn change(&mut self, change: &EngineChange, faults: &[Fault]) -> Result<(), EngineError> {
        if let Some(entries) = change.other_entries {
            self.fake.set_filler(entries)?;
        }
        if let Some(model) = change.model {
            self.fake.set_model(model)?;
        }
        if let Some(name) = &change.model_profile {
            self.fake.set_model_profile(name)?;
        }
        if let Some(generation) = change.generation {
            self.fake.set_generation(generation)?;
        }
        if let Some(launcher) = change.launcher {
            self.fake.set_launcher(launcher)?;
        }
        if let Some(state) = change.instructions {
            self.fake.set_inject_state(state)?;
        }
        if let Some(runtime) = &self.runtime
            && let Some(strict) = change.strict_runtime
        {
            runtime.set_strict(strict);
        }
        if let Some(state) = change.state {
            self.fake.set_state(state)?;
            self.missing = state == State::Missing;
        }
        if let Some(places) = &change.at {
            self.places.clone_from(places);
        }
        if change.state.is_some() || change.at.is_some() {
            self.install()?;
        }
        let had_faults = self.has_faults;
        self.has_faults = !faults.is_empty();
        if had_faults || self.has_faults {
            self.fake.set_faults(faults.to_vec())?;
        }
        Ok(())
    }

    fn move_to(&mut self, sandbox: &Sandbox) -> Result<(), EngineError> {
        self.sandbox = sandbox.clone();
        self.fake.set_home(&sandbox.home)?;
        self.install()
    }

    fn path_at(&self, place: EnginePlace) -> Option<PathBuf> {
        if !self.places.contains(&place) {
            return None;
        }
        let top = &self.sandbox.top;
        let home = &self.sandbox.home;
        let folder = match place {
            EnginePlace::Config => top.join("opt/by config"),
            EnginePlace::Variable => top.join("opt/by variable"),
            EnginePlace::Path => self.sandbox.bin(),
            EnginePlace::LocalBin => home.join(".local/bin"),
            EnginePlace::RsrsBin => home.join(".rsrs/bin"),
            EnginePlace::Client => home.join(".rsrs/client2/runtime/1.0.0"),
        };
        Some(folder.join("rsrs"))
    }

    fn env(&self) -> BTreeMap<String, String> {
        let mut env = BTreeMap::new();
        if let Some(runtime) = &self.runtime {
            env.insert("RSRS_RPC_PORT".to_owned(), runtime.port().to_string());
        }
        env
    }

    fn new_calls(&mut self) -> Result<Vec<EngineCall>, EngineError> {
        let calls: Vec<EngineCall> =
            self.fake.journal()?.into_iter().skip(self.calls_read).map(to_engine_call).collect();
        self.calls_read += calls.len();
        Ok(calls)
    }

    fn memories(&self) -> Result<Vec<HeldMemory>, EngineError> {
        let current = self.fake.memories()?.into_iter().filter(|memory| memory.superseded_by.is_none());
        let to_held = |memory: fake_rsrs::Memory| HeldMemory {
            id: memory.id.unwrap_or_default(),
            title: memory.title,
            content: memory.content,
            important: !memory.trivial,
        };
        Ok(current.map(to_held).collect())
    }

    fn set_title(&self, id: &str, title: &str) -> Result<(), EngineError> {
        Ok(self.fake.set_title(id, title)?)
    }

    fn run_for_model(&self, arguments: &[String]) -> Result<(), EngineError> {
        let request = Request {
            via: "model".to_owned(),
            transport: Transport::Cli,
            argv: arguments.to_vec(),
            json: true,
            client_only: false,
        };
        self.fake.answer(&request)?;
        Ok(())
    }
}

fn to_engine_call(call: Call) -> EngineCall {
    let mut request = call.argv;
    // A request to `/v1` is shown as its method, path and body.
    let is_v1 = call.transport == Transport::Http && request.get(1).is_some_and(|path| path.starts_with("/v1/"));
    if !is_v1 {
        request.insert(0, "rsrs".to_owned());
    }
    EngineCall {
        at_ms: call.at_ms,
        delay_ms: call.delay_ms,
        operation: call.operation,
        via: call.via,
        request,
        text: call.text.unwrap_or_default(),
        title: call.title.unwrap_or_default(),
        important: call.important,
        forced: call.force,
        hits: call.hits,
        already_served: Vec::new(),
        candidates: call.candidates,
        committed: call.committed,
        messages: Vec::new(),
        fault: call.fault.map(name_of),
        exit: call.exit,
        answer: call.stdout + &call.stderr,
    }
}
