//! The search for failures. It plays generated conversations in batches, until one breaks a MUST rule or the time is
//! up. Each failure is shrunk.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::conversation::Conversation;
use super::generate::{GenerateOptions, conversations};
use super::{shrink, summary, to_scenario};
use crate::host::Assume;
use crate::model::{Finding, Rule, ScenarioRun, Verdict};
use crate::run::Results;
use crate::run::{Options, PluginUnderTest, RunEnv, RunError, run_suite};
use crate::scenario::ScenarioFile;

const CONVERSATIONS_PER_JOB: usize = 4;

/// The settings of one search.
pub struct Search<'a> {
    pub under_test: &'a PluginUnderTest,
    pub run_env: &'a RunEnv,
    pub options: Options<'a>,
    pub budget: Duration,
    /// The most conversations to play. The search stops earlier if the time is up.
    pub conversations: usize,
    /// Whether to generate steps in which the engine hangs.
    pub hangs: bool,
    /// The rules in the baseline. Their failures are already known, so they are not shrunk or saved.
    pub known: Vec<Rule>,
    /// Where the scenario files will be written.
    pub folder: &'a Path,
    pub progress: &'a dyn Fn(SearchProgress),
}

pub enum SearchProgress {
    Searching { conversations: usize },
    Shrinking { rule: Rule, steps: usize },
}

/// The result of a search.
pub struct Exploration {
    pub results: Results,
    pub finds: Vec<Counterexample>,
}

/// A conversation that breaks a rule, with its scenario file.
pub struct Counterexample {
    pub file: ScenarioFile,
    conversation: Conversation,
    finding: Finding,
    played: Option<ScenarioRun>,
}

impl Search<'_> {
    /// Runs the search. A second thread tells it to stop when the time is up or the user interrupts.
    pub fn run(&self) -> Result<Exploration, RunError> {
        let began = Instant::now();
        let should_stop = AtomicBool::new(false);
        let budget = self.budget;
        let interrupted = self.options.interrupted;
        let exploration = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !should_stop.load(Ordering::Relaxed) {
                    if began.elapsed() >= budget || interrupted.load(Ordering::Relaxed) {
                        should_stop.store(true, Ordering::Relaxed);
                    }
                    std::thread::sleep(Duration::from_millis(50));
                }
            });
            let exploration = self.search(&Options { interrupted: &should_stop, ..self.options.clone() });
            should_stop.store(true, Ordering::Relaxed);
            exploration
        });
        let mut exploration = exploration?;
        if interrupted.load(Ordering::Relaxed) {
            return Err(RunError::Interrupted);
        }
        exploration.results.seconds = began.elapsed().as_secs_f64();
        Ok(exploration)
    }

    fn search(&self, options: &Options) -> Result<Exploration, RunError> {
        let mut run = run_suite(self.under_test, &[], self.run_env, &self.options, &|_| {})?;
        run.findings.retain(|finding| finding.rule == Rule::PackageLoads && finding.verdict != Verdict::Pass);
        let mut summary = BTreeMap::new();
        let mut examples: Vec<Counterexample> = Vec::new();
        let mut count = 0;
        let generate_options = GenerateOptions {
            hangs: self.hangs,
            lone_events: !self.under_test.mode.is_real(),
            missing_engine: self.run_env.unisolated.is_none() || self.run_env.real_engines.probed.is_empty(),
        };
        let strategy = conversations(&self.under_test.criteria(Assume::Best, options.seed), &generate_options);
        let mut runner = TestRunner::new(Config {
            rng_seed: RngSeed::Fixed(options.seed),
            failure_persistence: None,
            ..Config::default()
        });
        let ends_search = |finding: &Finding| {
            finding.verdict == Verdict::Fail || (options.strict && finding.verdict == Verdict::Warn)
        };
        while count < self.conversations
            && !run.findings.iter().chain(examples.iter().map(|example| &example.finding)).any(ends_search)
        {
            (self.progress)(SearchProgress::Searching { conversations: count });
            let batch: Vec<Conversation> = (count..self.conversations)
                .take(options.jobs * CONVERSATIONS_PER_JOB)
                .filter_map(|_| Some(strategy.new_tree(&mut runner).ok()?.current()))
                .collect();
            let Some((_, mut played)) = self.play(&batch, None, options)? else { break };
            count += played.scenarios.len();
            played.findings.retain(|finding| finding.scenario.parse::<usize>().is_ok());
            let is_new = |finding: &&Finding| {
                finding.is_broken()
                    && !self.known.contains(&finding.rule)
                    && examples.iter().all(|example| example.finding.rule != finding.rule)
            };
            let worst = played.findings.iter().filter(is_new).min_by_key(|finding| {
                (finding.verdict != Verdict::Fail, finding.caused_by.is_some(), &finding.scenario)
            });
            if let Some(finding) = worst {
                let index = finding.scenario.parse::<usize>().unwrap_or_default();
                if let Some(example) = self.shrink(batch[index].clone(), finding, options)? {
                    examples.push(example);
                }
            }
            for finding in played.findings {
                summary::add(&mut summary, finding, &self.known);
            }
            if played.scenarios.is_empty() {
                break;
            }
        }
        summary.retain(|rule, _| examples.iter().all(|example| example.finding.rule != *rule));
        run.findings.extend(examples.iter().map(|example| example.finding.clone()).chain(summary.into_values()));
        run.scenarios.extend(examples.iter_mut().filter_map(|example| example.played.take()));
        run.explored = Some(count);
        Ok(Exploration { results: run, finds: examples })
    }

    /// Plays a batch, or returns `None` if the time is up. The id of each scenario is its index in `batch`.
    fn play(
        &self,
        batch: &[Conversation],
        breaking: Option<Rule>,
        options: &Options,
    ) -> Result<Option<(Vec<ScenarioFile>, Results)>, RunError> {
        let criteria = self.under_test.criteria(Assume::Best, options.seed);
        let title = breaking.map_or("A generated conversation".to_owned(), |rule| {
            format!("A generated conversation that broke `{rule}`")
        });
        let file = |(index, conversation)| {
            ScenarioFile::of(&format!("{index:03}"), &to_scenario::scenario(conversation, title.clone(), &criteria))
        };
        let files: Vec<ScenarioFile> = batch.iter().enumerate().map(file).collect::<Result<_, _>>()?;
        match run_suite(self.under_test, &files, self.run_env, options, &|_| {}) {
            Err(RunError::Interrupted) => Ok(None),
            run => Ok(Some((files, run?))),
        }
    }

    /// Shrinks a failing conversation. Returns `None` if the failure cannot be reproduced.
    fn shrink(
        &self,
        mut conversation: Conversation,
        first: &Finding,
        options: &Options,
    ) -> Result<Option<Counterexample>, RunError> {
        conversation.steps.truncate(failing_step(first, &conversation));
        // The first replay runs even if the time is up, because its result is saved.
        let Some(mut best) = self.first_failing(&[conversation], first.rule, &self.options)? else { return Ok(None) };
        let mut tried = Vec::new();
        while !options.interrupted.load(Ordering::Relaxed) {
            (self.progress)(SearchProgress::Shrinking { rule: first.rule, steps: best.conversation.steps.len() });
            let untried =
                shrink::simpler(&best.conversation).into_iter().filter(|candidate| !tried.contains(candidate));
            let candidates: Vec<Conversation> = untried.take(options.jobs).collect();
            if candidates.is_empty() {
                break;
            }
            best = self.first_failing(&candidates, first.rule, options)?.unwrap_or(best);
            tried.extend(candidates);
        }
        Ok(Some(self.with_file_name(best)))
    }

    /// Plays `candidates`, and returns the first one that breaks `rule`.
    fn first_failing(
        &self,
        candidates: &[Conversation],
        rule: Rule,
        options: &Options,
    ) -> Result<Option<Counterexample>, RunError> {
        let Some((mut files, mut run)) = self.play(candidates, Some(rule), options)? else { return Ok(None) };
        let failure = run
            .findings
            .into_iter()
            .find(|finding| finding.rule == rule && finding.is_broken() && finding.scenario.parse::<usize>().is_ok());
        Ok(failure.map(|finding| {
            let index = finding.scenario.parse::<usize>().unwrap_or_default();
            let played = run.scenarios.extract_if(.., |played| played.id == finding.scenario).next();
            Counterexample { file: files.swap_remove(index), conversation: candidates[index].clone(), finding, played }
        }))
    }

    /// Gives the counterexample an unused file name. An existing file's name is reused if the content is the same.
    fn with_file_name(&self, mut example: Counterexample) -> Counterexample {
        let stem = format!("{}-{}", example.finding.rule.id().replace('.', "-"), self.options.seed);
        let ids = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let path = |id: &str| self.folder.join(format!("{id}.toml"));
        let is_available = |id: &String| {
            !path(id).exists() || std::fs::read(path(id)).is_ok_and(|text| text == example.file.source.text.as_bytes())
        };
        let id = ids.into_iter().find(is_available).unwrap_or_default();
        example.file.source.name = path(&id).display().to_string();
        if let Some(detail) = &mut example.finding.detail {
            detail.file.clone_from(&example.file.source.name);
        }
        if let Some(played) = &mut example.played {
            played.id.clone_from(&id);
        }
        example.file.id.clone_from(&id);
        example.finding.scenario = id;
        example.finding.caused_by = None;
        example
    }
}

fn failing_step(finding: &Finding, conversation: &Conversation) -> usize {
    finding.detail.as_ref().map_or(conversation.steps.len(), |detail| detail.step.number)
}
