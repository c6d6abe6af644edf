//! One scenario's way through a run: played once, or under both readings, and judged at once so that its transcript can go.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::interpreters::CommandUse;
use super::{Options, PluginUnderTest, RunEnv};
use crate::host::Assume;
use crate::judge::{judge, reconcile};
use crate::model::{Finding, Rule, ScenarioRun, StepView, Transcript, Verdict};
use crate::os::remove_tree;
use crate::scenario::ScenarioFile;
use crate::worker::{Job, Play, Played, Work};

/// Load can hold a hook up this long, and so trip one of the plugin's own timeouts.
const SLOWED_MS: std::ops::Range<u64> = 1000..5000;
/// These are judged by the clock.
const TIMED_RULES: [Rule; 3] = [Rule::HookInTime, Rule::HookBudget, Rule::McpExits];

pub struct PendingScenario<'a> {
    file: &'a ScenarioFile,
    under_test: &'a PluginUnderTest,
    run_env: &'a RunEnv,
    options: &'a Options<'a>,
    /// The findings of each reading played so far, harsh first.
    readings: Vec<Vec<Finding>>,
    unknowns: BTreeSet<String>,
    sandboxes: Vec<PathBuf>,
    took: Duration,
    plugin_cpu_seconds: f64,
    conversation: Vec<StepView>,
    timing: Timing,
    /// The plugin ran away in the very first step, with a healthy engine.
    pub hopeless: bool,
    pub commands: CommandUse,
    /// Dependencies are installed as real folders, whatever that costs.
    real_folders: bool,
}

/// What the clock had to do with a play.
#[derive(Default, Clone, Copy, PartialEq, PartialOrd)]
enum Timing {
    #[default]
    Unremarkable,
    /// A hook was slow, or the engine answered close to a plugin's budget.
    Tight,
    /// A hook took longer than any load explains, with a prompt engine.
    Asleep,
}

impl<'a> PendingScenario<'a> {
    pub fn new(
        file: &'a ScenarioFile,
        under_test: &'a PluginUnderTest,
        run_env: &'a RunEnv,
        options: &'a Options<'a>,
    ) -> Self {
        let mut pending = Self {
            file,
            under_test,
            run_env,
            options,
            readings: Vec::new(),
            unknowns: if under_test.mode.is_real() { BTreeSet::new() } else { under_test.unknowns.clone() },
            sandboxes: Vec::new(),
            took: Duration::ZERO,
            plugin_cpu_seconds: 0.0,
            conversation: Vec::new(),
            timing: Timing::default(),
            hopeless: false,
            commands: CommandUse::default(),
            // A kept sandbox outlives its mounts.
            real_folders: options.keep,
        };
        if !under_test.mode.is_real() && under_test.loading(Assume::Worst).refusal.is_some() {
            let criteria = under_test.criteria(Assume::Worst, options.seed);
            pending.readings.push(pending.rules().map(|rule| criteria.unloaded(&file.id, rule)).collect());
        }
        pending
    }

    /// The same scenario, not yet played.
    pub fn afresh(self) -> Self {
        let fresh = Self::new(self.file, self.under_test, self.run_env, self.options);
        self.remove_sandboxes(0);
        Self { real_folders: self.real_folders, ..fresh }
    }

    pub fn afresh_with_real_folders(self) -> Self {
        Self { real_folders: true, ..self.afresh() }
    }

    /// The rules that are worse than a pass in the readings so far.
    pub fn problems(&self) -> BTreeSet<(Rule, Verdict)> {
        let findings = self.readings.iter().flatten().filter(|finding| finding.verdict > Verdict::Pass);
        findings.map(|finding| (finding.rule, finding.verdict)).collect()
    }

    pub fn has_passed(&self) -> bool {
        self.problems().is_empty()
    }

    pub fn id(&self) -> &str {
        &self.file.id
    }

    fn assumption(&self) -> Assume {
        if self.readings.is_empty() && !self.under_test.mode.is_real() { Assume::Worst } else { Assume::Best }
    }

    fn rules(&self) -> impl Iterator<Item = Rule> {
        let rules: BTreeSet<Rule> = self.file.scenario.rules().into_iter().chain(Rule::INVARIANTS).collect();
        rules.into_iter().filter(|rule| self.options.selection.includes(&self.file.id, *rule))
    }

    pub fn with_next_job(mut self) -> (Self, Job) {
        let mut play = self.under_test.play(self.file.source.clone(), self.assumption(), self.run_env);
        if self.real_folders {
            play.staged = play.staged.with_real_folders();
        }
        let job =
            self.run_env.job(Work::Play(Box::new(Play { seed: self.options.seed, keep: self.options.keep, ..play })));
        self.sandboxes.push(job.sandbox.clone());
        (self, job)
    }

    pub fn take(&mut self, played: Played) {
        let criteria = self.under_test.criteria(self.assumption(), self.options.seed);
        self.took += played.took;
        let mut findings = match played.transcript {
            Ok(transcript) => {
                self.note(&transcript);
                judge(&criteria, self.file, &transcript)
            }
            Err(why) => self.rules().map(|rule| criteria.finding(&self.file.id, rule, Verdict::Error, &why)).collect(),
        };
        // A refusal stands whatever was selected, since nothing else could be tested.
        let selection = &self.options.selection;
        let refusal = |rule| rule == Rule::PackageLoads && !selection.skips(&self.file.id, rule);
        findings.retain(|finding| selection.includes(&self.file.id, finding.rule) || refusal(finding.rule));
        self.readings.push(findings);
    }

    fn note(&mut self, transcript: &Transcript) {
        self.plugin_cpu_seconds += transcript.plugin_cpu_seconds;
        self.hopeless = transcript.cut_short.is_some() && transcript.steps.len() == 1;
        self.unknowns.extend(transcript.unknowns.iter().cloned());
        let steps = || self.file.scenario.steps().zip(&transcript.steps);
        for (step, record) in steps() {
            let slowest = record.hooks().iter().map(|hook| hook.took_ms).max().unwrap_or(0);
            let timing = match step.wait_ms() {
                0 if slowest >= SLOWED_MS.end => Timing::Asleep,
                0 if slowest < SLOWED_MS.start => Timing::Unremarkable,
                wait if wait < SLOWED_MS.end || step.checks().any(|check| check.get_ref().is_timed()) => Timing::Tight,
                _ if record.hooks().iter().any(|hook| hook.output.ending.overran()) => Timing::Tight,
                // A stalled engine that was just killed may be slow to go.
                _ if !record.orphans.is_empty() => Timing::Tight,
                _ => Timing::Unremarkable,
            };
            self.timing = if timing > self.timing { timing } else { self.timing };
            self.commands.note(record, &self.under_test.loading(Assume::Best).plugin);
        }
        if self.options.conversations && self.conversation.is_empty() {
            self.conversation = steps()
                .enumerate()
                .map(|(index, (step, record))| StepView::new(index, step.describe(), record))
                .collect();
        }
    }

    /// Closes it unplayed, because the plugin has run away in every scenario so far.
    pub fn given_up(mut self) -> Self {
        let (criteria, why) = (
            self.under_test.criteria(Assume::Best, self.options.seed),
            "not played: the plugin ran away at once in every scenario before",
        );
        self.readings =
            vec![self.rules().map(|rule| criteria.finding(&self.file.id, rule, Verdict::Undetermined, why)).collect()];
        self
    }

    pub fn is_complete(&self) -> bool {
        self.readings.len() == if self.unknowns.is_empty() { 1 } else { 2 }
    }

    pub fn load_could_explain(&self) -> bool {
        let by_clock = |finding: &Finding| {
            // A real host on a busy machine now and then stops answering.
            let host_stalled = self.under_test.mode.is_real() && finding.verdict == Verdict::Error;
            host_stalled || self.timing == Timing::Tight || (finding.is_broken() && TIMED_RULES.contains(&finding.rule))
        };
        self.timing != Timing::Asleep
            && self.readings.iter().flatten().any(|finding| finding.verdict > Verdict::Pass && by_clock(finding))
    }

    pub fn confirmed(mut self) -> Self {
        self.readings.iter_mut().flatten().for_each(|finding| finding.confirmed_alone = finding.is_broken());
        self
    }

    pub fn discard(self) -> &'a ScenarioFile {
        self.remove_sandboxes(0);
        self.file
    }

    pub fn close(mut self) -> (ScenarioRun, Vec<Finding>) {
        let last = self.readings.pop().unwrap_or_default();
        let findings = match self.readings.pop() {
            Some(harsh) => reconcile(harsh, last, &self.unknowns),
            None => last,
        };
        let sandbox =
            self.sandboxes.first().filter(|_| self.options.keep && findings.iter().any(Finding::is_broken)).cloned();
        self.remove_sandboxes(usize::from(sandbox.is_some()));
        let (id, title) = (self.file.id.clone(), self.file.scenario.title.clone());
        (
            ScenarioRun {
                id,
                title,
                seconds: self.took.as_secs_f64(),
                plugin_cpu_seconds: self.plugin_cpu_seconds,
                sandbox,
                conversation: self.conversation,
            },
            findings,
        )
    }

    /// Workers remove their own, unless they were told to keep them.
    fn remove_sandboxes(&self, spared: usize) {
        // What stays here goes with the workplace.
        self.sandboxes.iter().skip(spared).filter(|_| self.options.keep).for_each(|sandbox| drop(remove_tree(sandbox)));
    }
}
