//! One scenario on its way through a run.
//!
//! A scenario is played once, or twice if something unknown about the host could change its result: for the worst
//! case and for the best case. Each play is judged at once, so that its transcript need not be kept.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::interpreters::CommandUse;
use super::timing::Timing;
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
    pub fired: BTreeSet<(String, String)>,
    /// Dependency folders are copied into the sandbox, although links or mounts are faster.
    real_folders: bool,
    /// No other scenario is at work during this one's plays.
    is_alone: bool,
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
            is_alone: false,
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

    pub fn restart_alone(self) -> Self {
        Self { is_alone: true, ..self.restart() }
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

    pub fn file(&self) -> &'a ScenarioFile {
        self.file
    }

    pub fn under_test(&self) -> &'a PluginUnderTest {
        self.under_test
    }

    pub fn is_for(&self, under_test: &PluginUnderTest) -> bool {
        std::ptr::eq(self.under_test, under_test)
    }

    pub fn options(&self) -> &'a Options<'a> {
        self.options
    }

    pub fn took(&self) -> Duration {
        self.took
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
        for finding in &mut findings {
            finding.confirmed_alone = self.is_alone && finding.is_broken();
        }
        self.findings_by_play.push(findings);
    }

    /// Keeps what the run needs from a transcript, apart from the findings.
    fn note(&mut self, transcript: &Transcript) {
        self.plugin_cpu_seconds += transcript.plugin_cpu_seconds;
        self.stopped_at_once = transcript.cut_short.is_some() && transcript.steps.len() == 1;
        self.unknowns.extend(transcript.unknowns.iter().cloned());
        let keeps_conversation = self.options.conversations && self.conversation.is_empty();
        for (index, (step, record)) in self.file.scenario.steps().zip(&transcript.steps).enumerate() {
            self.timing.note(index + 1, step, record);
            if self.file.scenario.machine_at(index).is_none() {
                self.commands.note(record, self.under_test.plugin());
            }
            self.fired.extend(record.all_hooks().map(|hook| (hook.event_name().to_owned(), hook.command.clone())));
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
        self.unknowns.clear();
        self
    }

    pub fn is_complete(&self) -> bool {
        match self.findings_by_play.len() {
            0 => false,
            1 => self.unknowns.is_empty() || self.best_case_is_implied(),
            _ => true,
        }
    }

    /// Whether the pass in the worst case means a pass in the best case too.
    fn best_case_is_implied(&self) -> bool {
        // The two cases may run a hook in different folders, so a file can be in the way in either.
        let looks_at_files =
            self.rules().any(|rule| matches!(rule, Rule::PackageRootUntouched | Rule::PackageProjectUntouched));
        let host = self.under_test.host.hooks();
        let is_only_harder = |question: &String| host.is_some_and(|host| host.is_only_harder(question));
        self.has_passed() && !looks_at_files && self.unknowns.iter().all(is_only_harder)
    }

    /// Whether a busy machine could have caused one of this scenario's problems.
    pub fn load_could_explain(&self) -> bool {
        self.findings().filter(|finding| finding.verdict > Verdict::Pass).any(|finding| {
            // A real host on a busy machine sometimes stops answering.
            let host_stalled = self.under_test.mode.is_real() && finding.verdict == Verdict::Error;
            host_stalled || self.timing.could_explain(finding)
        })
    }

    /// Whether no second play is expected to change the findings.
    pub fn is_certain(&self) -> bool {
        let may_be_load = self.options.confirms && !self.is_alone && self.load_could_explain();
        let may_be_links = !self.real_folders && self.under_test.has_linked_folders(self.run_env);
        let root = self.under_test.staged_root();
        !may_be_load && !may_be_links && self.commands.check_interpreters(&root, &self.run_env.tools).is_ok()
    }

    /// Returns one finding for each rule, from all plays.
    pub fn final_findings(&self) -> Vec<Finding> {
        match &self.findings_by_play[..] {
            [worst_case, best_case] => reconcile(worst_case.clone(), best_case.clone(), &self.unknowns),
            plays => plays.concat(),
        }
    }

    /// Returns the scenario's entry in the report, and its final findings.
    pub fn close(mut self) -> (ScenarioRun, Vec<Finding>) {
        let findings = self.final_findings();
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
