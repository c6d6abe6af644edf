//! Builds transcripts, and judges them.

use respire_conform::host;
use respire_conform::judge::{Criteria, judge};
use respire_conform::model::{
    ApprovedMessage, Delivery, Ending, EngineCall, Event, Finding, HookRun, Level, LoadedPlugin, Observed, Operation,
    Promises, Rule, Seen, Source, StepRecord, Store, Transcript, Verdict,
};
use respire_conform::scenario::{MarkedMemory, Markers, Memory, ScenarioFile};
use respire_conform::text::TomlFile;

const SEED: u64 = 7;
const MEMORIES: &str =
    "[memories]\ndeploy = { title = 'deploy pipeline' }\nlunch = { title = 'lunch at noon', profile = true }\n";
/// When the model is asked in every step. Engine calls before this time belong to the prompt.
pub const MODEL_ASKED_MS: u64 = 50_000;

/// A scenario, the plugin's promises, and what happened in each step.
pub struct Play {
    pub host: &'static str,
    pub promises: Promises,
    pub plugin: LoadedPlugin,
    pub approved: Vec<ApprovedMessage>,
    pub transcript: Transcript,
    file: ScenarioFile,
}

impl Play {
    /// Starts with a play of `steps` in which the plugin only asks for the engine's status in each step.
    pub fn new(steps: &str) -> Self {
        let source = TomlFile { name: "test.toml".to_owned(), text: format!("title = 'test'\n{MEMORIES}{steps}") };
        let file = ScenarioFile::parse("test".to_owned(), source).unwrap_or_else(|error| panic!("{error}"));
        let mut transcript = Transcript::default();
        for index in 0..file.scenario.steps.len() {
            transcript.steps.push(StepRecord {
                session: "main".to_owned(),
                began_ms: index as u64,
                calls: vec![EngineCall::arriving(Operation::Status, 0)],
                observed: Observed {
                    hooks: Some(vec![hook(Event::Prompt, Ending::Exit(0))]),
                    prompt: Some(Delivery::Delivered),
                    model_asked_ms: Some(MODEL_ASKED_MS),
                    ..Observed::default()
                },
                ..StepRecord::default()
            });
        }
        Self {
            host: "kimi",
            promises: Promises::common(Store::Write, "RSRS"),
            plugin: LoadedPlugin::default(),
            approved: Vec::new(),
            transcript,
            file,
        }
    }

    /// The record of a step, counted from 1.
    pub fn step(&mut self, number: usize) -> &mut StepRecord {
        &mut self.transcript.steps[number - 1]
    }

    pub fn last(&mut self) -> &mut StepRecord {
        self.transcript.steps.last_mut().unwrap()
    }

    pub fn findings(&self) -> Vec<Finding> {
        let host = host::by_id(self.host).unwrap();
        let criteria =
            Criteria { host, plugin: &self.plugin, promises: &self.promises, approved: &self.approved, seed: SEED };
        judge(&criteria, &self.file, &self.transcript)
    }

    pub fn finding(&self, rule: Rule) -> Finding {
        self.findings().into_iter().find(|finding| finding.rule == rule).unwrap_or_else(|| panic!("no {rule}"))
    }

    pub fn verdict(&self, rule: Rule) -> Verdict {
        self.finding(rule).verdict
    }
}

/// Things that a plugin does in a step.
pub trait Actions {
    /// Gives the model `text` from `source`.
    fn tell(&mut self, source: Source, text: &str) -> &mut Self;
    /// Calls the engine during the prompt hook, and returns the call so that a test can change it.
    fn call(&mut self, operation: Operation, text: &str) -> &mut EngineCall;
    fn prompt_hook(&mut self) -> &mut HookRun;
    /// Recalls the memory `deploy`, and gives its title to the model.
    fn recall_deploy(&mut self) -> &mut Self;
    /// Continues the turn with `text` as the reminder.
    fn remind(&mut self, text: &str) -> &mut Self;
}

impl Actions for StepRecord {
    fn tell(&mut self, source: Source, text: &str) -> &mut Self {
        self.observed.seen.push(Seen { source, text: text.to_owned(), framed: text.to_owned() });
        self
    }

    fn call(&mut self, operation: Operation, text: &str) -> &mut EngineCall {
        self.calls.push(EngineCall { text: text.to_owned(), ..EngineCall::arriving(operation, 10) });
        self.calls.last_mut().unwrap()
    }

    fn prompt_hook(&mut self) -> &mut HookRun {
        &mut self.observed.hooks.as_mut().unwrap()[0]
    }

    fn recall_deploy(&mut self) -> &mut Self {
        self.call(Operation::Recall, "deploy pipeline").hits = vec![deploy().id];
        self.tell(Source::Prompt, &deploy().title)
    }

    fn remind(&mut self, text: &str) -> &mut Self {
        let mut stop = hook(Event::Stop, Ending::Exit(0));
        stop.began_ms = MODEL_ASKED_MS + 1;
        stop.output.stdout = text.to_owned();
        self.observed.hooks.as_mut().unwrap().push(stop);
        self.observed.continuations += 1;
        self.tell(Source::Reminder, text)
    }
}

pub fn hook(event: Event, ending: Ending) -> HookRun {
    let mut hook = HookRun::begun(event, "hook.py".to_owned(), 0, 30_000);
    hook.took_ms = 100;
    hook.output.ending = ending;
    hook
}

pub fn markers() -> Markers {
    Markers::new(SEED)
}

pub fn deploy() -> MarkedMemory {
    markers().memory("deploy", &Memory { title: "deploy pipeline".to_owned(), ..Memory::default() })
}

pub fn lunch() -> MarkedMemory {
    markers().memory("lunch", &Memory { title: "lunch at noon".to_owned(), ..Memory::default() })
}

pub fn finding(scenario: &str, rule: Rule, verdict: Verdict) -> Finding {
    let level = if verdict == Verdict::Warn { Level::Should } else { rule.usual_level() };
    Finding::new(scenario, rule, level, verdict, "a message")
}
