//! A plugin installed in a sandbox, with a session of its emulated host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use respire_conform::host::{Doubts, Event, Reading, Site};
use respire_conform::play::{Action, Emulation, Player, Prompt, Session};
use respire_conform::plugin::Staged;
use respire_conform::sandbox::Sandbox;
use respire_conform::scenario::Start;
use respire_conform::transcript::{HookRun, Observed};
use tempfile::TempDir;

use crate::plugin::Plugin;

pub const UUID: &str = "01234567-89ab-4def-8123-456789abcdef";
/// Raised by every session of Dim, whatever its hooks print.
const DIM_PROCESS_DOUBT: &str = "how Dim runs, awaits and ends a hook";

pub struct Rig {
    pub site: Site,
    pub sandbox: Sandbox,
    session: Box<dyn Session>,
    emulation: Emulation,
    doubts: Arc<Doubts>,
    _kept: (Plugin, TempDir),
}

impl Rig {
    pub fn new(plugin: Plugin) -> Self {
        Self::under(Reading::Harsh, plugin)
    }

    pub fn under(reading: Reading, plugin: Plugin) -> Self {
        let (scratch, doubts) = (tempfile::tempdir().unwrap(), Arc::new(Doubts::new(reading)));
        let sandbox = Sandbox::create(&scratch.path().canonicalize().unwrap(), Path::new("/usr/bin:/bin")).unwrap();
        let loaded = plugin.host.load(&plugin.folder(), &doubts).unwrap();
        let root = Staged::unshared(&plugin.folder().join(&loaded.subfolder));
        let emulation = Emulation::install(plugin.host, &loaded, &root, &sandbox, doubts.clone()).unwrap();
        let session = emulation.open(UUID, Start::Startup, sandbox.env()).unwrap();
        Self { site: emulation.site().clone(), sandbox, session, emulation, doubts, _kept: (plugin, scratch) }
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
        self.act(&Action::Turn { prompt: prompt(text), tool: None })
    }

    pub fn say_and_run(&mut self, text: &str, command: &str) -> Observed {
        self.act(&Action::Turn { prompt: prompt(text), tool: Some(command.to_owned()) })
    }

    pub fn doubts(&self) -> BTreeSet<String> {
        self.doubts.asked().into_iter().filter(|doubt| doubt != DIM_PROCESS_DOUBT).collect()
    }

    /// A file that a hook left in `$TMPDIR`, or nothing.
    pub fn note(&self, name: &str) -> String {
        std::fs::read_to_string(self.site.tmp.join(name)).unwrap_or_default().trim_end().to_owned()
    }

    /// `text` with this sandbox's paths for the recordings' placeholders.
    pub fn fill(&self, text: &str) -> String {
        let site = &self.site;
        let places = [
            ("<PLUGIN_ROOT>", site.root_text()),
            ("<PLUGIN_SOURCE>", site.root_text()),
            ("<PLUGIN_DATA>", site.data_text()),
            ("<CWD>", site.project_text()),
            ("<CWD_SLUG>", site.project_text()[1..].replace('/', "-")),
            ("<HOME>", site.home.display().to_string()),
            ("<TMPDIR>", site.tmp.display().to_string()),
            ("<PATH>", site.env["PATH"].clone()),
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
