//! One scenario on its way through a run.
//!
//! A scenario is played once, or twice if something about the host is unknown: for the worst case and for the best
//! case. Each play is judged at once, so that its transcript need not be kept.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::interpreters::CommandUse;
use super::timing::{TIMED_RULES, Timing};
use super::{Options, PluginUnderTest, RunEnv};
use crate::host::Assume;
use crate::judge::{judge, messages_in, reconcile};
use crate::model::{Finding, Message, Rule, ScenarioRun, StepView, Transcript, Verdict};
use crate::os::remove_tree;
use crate::scenario::ScenarioFile;
use crate::worker::{Job, Play, Played, Work};

pub struct PendingScenario<'a> {
    file: &'a ScenarioFile,
    under_test: &'a PluginUnderTest,
    run_env: &'a RunEnv,
    options: &'a Options<'a>,
    /// The findings of each play so far. Of two plays, the first is the worst case.
    findings_by_play: Vec<Vec<Finding>>,
    /// What is unknown about the host and matters for this scenario.
    unknowns: BTreeSet<String>,
    sandboxes: Vec<PathBuf>,
    took: Duration,
    plugin_cpu_seconds: f64,
    conversation: Vec<StepView>,
    timing: Timing,
    /// The harness had to stop the plugin in the first step, because it never ended or never stopped writing.
    pub stopped_at_once: bool,
    pub commands: CommandUse,
    /// What the plugin said in the situations that the scenario names, in the latest play.
    pub messages: Vec<Message>,
    /// The event's name and the command of each hook that ran.
    pub fired: BTreeSet<(&'static str, String)>,
    /// Dependency folders are copied into the sandbox, although links or mounts are faster.
    real_folders: bool,
}

impl<'a> PendingScenario<'a> {
    pub fn new(
        file: &'a ScenarioFile,
        under_test: &'a PluginUnderTest,
        run_env: &'a RunEnv,
        options: &'a Options<'a>,
    ) -> Self {
        let is_real_host = under_test.mode.is_real();
        let mut pending = Self {
            file,
            under_test,
            run_env,
            options,
            findings_by_play: Vec::new(),
            unknowns: if is_real_host { BTreeSet::new() } else { under_test.unknowns.clone() },
            sandboxes: Vec::new(),
            took: Duration::ZERO,
            plugin_cpu_seconds: 0.0,
            conversation: Vec::new(),
            timing: Timing::default(),
            stopped_at_once: false,
            commands: CommandUse::default(),
            messages: Vec::new(),
            fired: BTreeSet::new(),
            // A sandbox that is kept must still work when its mounts are gone.
            real_folders: options.keep,
        };
        // If the host refuses the plugin in the worst case, that case needs no play.
        if !is_real_host && under_test.loading(Assume::Worst).refusal.is_some() {
            let criteria = under_test.criteria(Assume::Worst, options.seed);
            pending.findings_by_play.push(pending.rules().map(|rule| criteria.unloaded(&file.id, rule)).collect());
        }
        pending
    }

    /// Returns the same scenario, not yet played.
    pub fn restart(self) -> Self {
        self.remove_sandboxes();
        Self { real_folders: self.real_folders, ..Self::new(self.file, self.under_test, self.run_env, self.options) }
    }

    pub fn restart_with_real_folders(self) -> Self {
        Self { real_folders: true, ..self.restart() }
    }

    /// Returns the findings of all plays so far.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings_by_play.iter().flatten()
    }

    /// Returns the rules whose verdict is worse than a pass in the plays so far.
    pub fn problems(&self) -> BTreeSet<(Rule, Verdict)> {
        let findings = self.findings().filter(|finding| finding.verdict > Verdict::Pass);
        findings.map(|finding| (finding.rule, finding.verdict)).collect()
    }

    pub fn has_passed(&self) -> bool {
        self.problems().is_empty()
    }

    pub fn id(&self) -> &str {
        &self.file.id
    }

    /// The assumption of the play that is next, or running.
    fn assumption(&self) -> Assume {
        if self.findings_by_play.is_empty() && !self.under_test.mode.is_real() { Assume::Worst } else { Assume::Best }
    }

    /// The selected rules that this scenario judges.
    fn rules(&self) -> impl Iterator<Item = Rule> {
        let rules: BTreeSet<Rule> = self.file.scenario.rules().into_iter().chain(Rule::INVARIANTS).collect();
        rules.into_iter().filter(|rule| self.options.selection.includes(&self.file.id, *rule))
    }

    pub fn with_next_job(mut self) -> (Self, Job) {
        let mut play = self.under_test.play(self.file.source.clone(), self.assumption(), self.run_env);
        for step in self.file.scenario.steps() {
            let Some(machine) = step.machine else { continue };
            let criteria = self.under_test.criteria(self.assumption(), self.options.seed);
            let is_wanted =
                |rule: &Rule| criteria.applies(*rule) && self.options.selection.includes(&self.file.id, *rule);
            let install = if step.expect.is_empty() || step.expect.keys().any(is_wanted) {
                self.under_test.install_for(machine, self.assumption(), self.run_env)
            } else {
                Err("no rule of this step is judged".to_owned())
            };
            play.other_installs.insert(machine, install);
        }
        if self.real_folders {
            play.staged = play.staged.with_real_folders();
            for install in play.other_installs.values_mut().flatten() {
                install.staged = install.staged.clone().with_real_folders();
            }
        }
        let job =
            self.run_env.job(Work::Play(Box::new(Play { seed: self.options.seed, keep: self.options.keep, ..play })));
        self.sandboxes.push(job.sandbox.clone());
        (self, job)
    }

    /// Judges a finished play, and keeps its findings.
    pub fn add_play(&mut self, played: Played) {
        let criteria = self.under_test.criteria(self.assumption(), self.options.seed);
        self.took += played.took;
        let mut findings = match played.transcript {
            Ok(transcript) => {
                self.note(&transcript);
                self.messages = messages_in(&criteria, self.file, &transcript);
                judge(&criteria, self.file, &transcript)
            }
            Err(why) => self.rules().map(|rule| criteria.finding(&self.file.id, rule, Verdict::Error, &why)).collect(),
        };
        findings.retain(|finding| self.options.selection.reports(finding));
        self.findings_by_play.push(findings);
    }

    /// Keeps what the run needs from a transcript, apart from the findings.
    fn note(&mut self, transcript: &Transcript) {
        self.plugin_cpu_seconds += transcript.plugin_cpu_seconds;
        self.stopped_at_once = transcript.cut_short.is_some() && transcript.steps.len() == 1;
        self.unknowns.extend(transcript.unknowns.iter().cloned());
        let keeps_conversation = self.options.conversations && self.conversation.is_empty();
        for (index, (step, record)) in self.file.scenario.steps().zip(&transcript.steps).enumerate() {
            self.timing = self.timing.max(Timing::of(step, record));
            if self.file.scenario.machine_at(index).is_none() {
                self.commands.note(record, self.under_test.plugin());
            }
            self.fired.extend(record.all_hooks().map(|hook| (hook.event.name(), hook.command.clone())));
            if keeps_conversation {
                self.conversation.push(StepView::new(index, step.describe(), record));
            }
        }
    }

    /// Makes every rule undetermined without a play, because the plugin had to be stopped in every scenario so far.
    pub fn given_up(mut self) -> Self {
        let criteria = self.under_test.criteria(Assume::Best, self.options.seed);
        let why = "not played: in every scenario before, the plugin had to be stopped in the first step";
        let findings = self.rules().map(|rule| criteria.finding(&self.file.id, rule, Verdict::Undetermined, why));
        self.findings_by_play = vec![findings.collect()];
        self
    }

    pub fn is_complete(&self) -> bool {
        let needed_plays = if self.unknowns.is_empty() { 1 } else { 2 };
        self.findings_by_play.len() == needed_plays
    }

    /// Whether a busy machine could have caused one of this scenario's problems.
    pub fn load_could_explain(&self) -> bool {
        if self.timing == Timing::TooSlowForLoad {
            return false;
        }
        let mut problems = self.findings().filter(|finding| finding.verdict > Verdict::Pass);
        problems.any(|finding| {
            // A real host on a busy machine sometimes stops answering.
            let host_stalled = self.under_test.mode.is_real() && finding.verdict == Verdict::Error;
            let is_timed_failure = finding.is_broken() && TIMED_RULES.contains(&finding.rule);
            host_stalled || is_timed_failure || self.timing == Timing::Tight
        })
    }

    /// Marks the failures as seen while this scenario was played alone.
    pub fn confirmed(mut self) -> Self {
        for finding in self.findings_by_play.iter_mut().flatten() {
            finding.confirmed_alone = finding.is_broken();
        }
        self
    }

    /// Forgets all plays, and returns the scenario's file.
    pub fn discard(self) -> &'a ScenarioFile {
        self.remove_sandboxes();
        self.file
    }

    /// Returns the scenario's entry in the report, and its final findings.
    pub fn close(mut self) -> (ScenarioRun, Vec<Finding>) {
        let last_play = self.findings_by_play.pop().unwrap_or_default();
        let findings = match self.findings_by_play.pop() {
            Some(worst_case) => reconcile(worst_case, last_play, &self.unknowns),
            None => last_play,
        };
        let keeps_sandbox = self.options.keep && !self.sandboxes.is_empty() && findings.iter().any(Finding::is_broken);
        let sandbox = if keeps_sandbox { Some(self.sandboxes.remove(0)) } else { None };
        self.remove_sandboxes();
        let scenario_run = ScenarioRun {
            id: self.file.id.clone(),
            title: self.file.scenario.title.clone(),
            seconds: self.took.as_secs_f64(),
            plugin_cpu_seconds: self.plugin_cpu_seconds,
            sandbox,
            conversation: self.conversation,
        };
        (scenario_run, findings)
    }

    /// Removes the sandboxes that workers were told to keep. Without `--keep`, each worker removes its own.
    fn remove_sandboxes(&self) {
        if self.options.keep {
            for sandbox in &self.sandboxes {
                // A sandbox that cannot be removed now is removed with the scratch folder.
                let _ = remove_tree(sandbox);
            }
        }
    }
}
