//! A plugin installed in a sandbox, with a session of its emulated host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use respire_conform::host::{Assume, InstalledPlugin, Unknowns};
use respire_conform::model::{Event, HookRun, Observed};
use respire_conform::play::{HookPlayer, Player, Session};
use respire_conform::plugin::Staged;
use respire_conform::sandbox::Sandbox;
use respire_conform::scenario::{Action, Prompt, Start};
use serde_json::json;
use tempfile::TempDir;

use super::plugin::Plugin;

pub const UUID: &str = "01234567-89ab-4def-8123-456789abcdef";
/// The unknown that every session of Dim reports, whatever its hooks print.
const DIM_PROCESS_DOUBT: &str = "how Dim runs, awaits and ends a hook";

pub struct Rig {
    pub installed: InstalledPlugin,
    pub sandbox: Sandbox,
    session: Box<dyn Session>,
    emulation: HookPlayer,
    unknowns: Arc<Unknowns>,
    _kept: (Plugin, TempDir),
}

impl Rig {
    pub fn new(plugin: Plugin) -> Self {
        Self::under(Assume::Worst, plugin)
    }

    pub fn under(assumption: Assume, plugin: Plugin) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let unknowns = Arc::new(Unknowns::new(assumption));
        let sandbox = Sandbox::create(&scratch.path().canonicalize().unwrap(), Path::new("/usr/bin:/bin")).unwrap();
        let loaded = plugin.host.load(&plugin.folder(), &unknowns).unwrap();
        let root = Staged::unshared(&plugin.folder().join(&loaded.subfolder));
        let emulation = HookPlayer::install(plugin.host, &loaded, &root, &sandbox, unknowns.clone()).unwrap();
        let session = emulation.open(UUID, Start::Startup, sandbox.env()).unwrap();
        Self {
            installed: emulation.installed().clone(),
            sandbox,
            session,
            emulation,
            unknowns,
            _kept: (plugin, scratch),
        }
    }

    pub fn reopen(&mut self, start: Start) {
        self.reopen_with(start, self.sandbox.env());
    }

    pub fn reopen_with(&mut self, start: Start, env: BTreeMap<String, String>) {
        self.session = self.emulation.open(UUID, start, env).unwrap();
    }

    pub fn act(&mut self, action: &Action) -> Observed {
        self.session.act(action).unwrap()
    }

    pub fn say(&mut self, text: &str) -> Observed {
        self.act(&Action::turn(prompt(text), None))
    }

    pub fn say_and_run(&mut self, text: &str, command: &str) -> Observed {
        self.act(&Action::turn(prompt(text), Some(command.to_owned())))
    }

    pub fn unknowns(&self) -> BTreeSet<String> {
        self.unknowns.asked().into_iter().filter(|doubt| doubt != DIM_PROCESS_DOUBT).collect()
    }

    /// A file that a hook left in `$TMPDIR`, or nothing.
    pub fn note(&self, name: &str) -> String {
        std::fs::read_to_string(self.installed.tmp.join(name)).unwrap_or_default().trim_end().to_owned()
    }

    /// `text` with this sandbox's paths for the recordings' placeholders.
    pub fn fill(&self, text: &str) -> String {
        let installed = &self.installed;
        let places = [
            ("<PLUGIN_ROOT>", installed.root_text()),
            ("<PLUGIN_SOURCE>", installed.root_text()),
            ("<PLUGIN_DATA>", installed.data_text()),
            ("<CWD>", installed.project_text()),
            ("<CWD_SLUG>", installed.project_text()[1..].replace('/', "-")),
            ("<HOME>", installed.home.display().to_string()),
            ("<TMPDIR>", installed.tmp.display().to_string()),
            ("<PATH>", installed.env["PATH"].clone()),
        ];
        places.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
    }
}

pub fn prompt(text: &str) -> Prompt {
    Prompt { parts: vec![text.to_owned()], image: None }
}

pub fn runs(observed: &Observed, event: Event) -> Vec<&HookRun> {
    observed.hooks.iter().flatten().filter(|run| run.event == event).collect()
}

pub fn texts(observed: &Observed) -> Vec<&str> {
    observed.seen.iter().map(|seen| seen.text.as_str()).collect()
}

/// Plays one turn with `command` as the only hook. Returns the rig and the hook's run.
pub fn play_prompt_hook(host: &str, command: &str, timeout: u64) -> (Rig, HookRun) {
    let mut rig = Rig::new(Plugin::new(host, &[(Event::Prompt, json!({"command": command, "timeout": timeout}))]));
    let run = runs(&rig.say("hi"), Event::Prompt)[0].clone();
    (rig, run)
}
