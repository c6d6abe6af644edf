//! Plays generated conversations in batches until one breaks a MUST or the time is up, and shrinks each failure.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::conversation::Conversation;
use super::generate::{GenerateOptions, conversations};
use super::{script, shrink};
use crate::host::Assume;
use crate::model::{Finding, Rule, ScenarioRun, Verdict};
use crate::run::Results;
use crate::run::{Options, PluginUnderTest, RunEnv, RunError, run_suite};
use crate::scenario::ScenarioFile;

/// The scenario id of the results that stand for all conversations.
const ALL_CONVERSATIONS: &str = "explore";
const BATCH_A_JOB: usize = 4;

pub struct Search<'a> {
    pub under_test: &'a PluginUnderTest,
    pub run_env: &'a RunEnv,
    pub options: Options<'a>,
    pub budget: Duration,
    /// Stops after this many, if the budget lasts.
    pub conversations: usize,
    pub hangs: bool,
    /// The rules in the baseline. They would only be found again.
    pub known: Vec<Rule>,
    /// Where the scenario files will be written.
    pub folder: &'a Path,
    pub progress: &'a dyn Fn(SearchProgress),
}

pub enum SearchProgress {
    Searching { conversations: usize },
    Shrinking { rule: Rule, steps: usize },
}

pub struct Exploration {
    pub results: Results,
    pub finds: Vec<Find>,
}

/// A conversation that breaks a rule, as its scenario file.
pub struct Find {
    pub file: ScenarioFile,
    conversation: Conversation,
    finding: Finding,
    played: Option<ScenarioRun>,
}

impl Search<'_> {
    pub fn run(&self) -> Result<Exploration, RunError> {
        let (began, over) = (Instant::now(), AtomicBool::new(false));
        let (budget, interrupted) = (self.budget, self.options.interrupted);
        let exploration = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !over.load(Ordering::Relaxed) {
                    over.fetch_or(began.elapsed() >= budget || interrupted.load(Ordering::Relaxed), Ordering::Relaxed);
                    std::thread::sleep(Duration::from_millis(50));
                }
            });
            let exploration = self.search(&Options { interrupted: &over, ..self.options.clone() });
            over.store(true, Ordering::Relaxed);
            exploration
        });
        let mut exploration = exploration.and_then(|found| {
            if interrupted.load(Ordering::Relaxed) { Err(RunError::Interrupted) } else { Ok(found) }
        })?;
        exploration.results.seconds = began.elapsed().as_secs_f64();
        Ok(exploration)
    }

    fn search(&self, options: &Options) -> Result<Exploration, RunError> {
        let mut run = run_suite(self.under_test, &[], self.run_env, &self.options, &|_| {})?;
        run.findings.retain(|finding| finding.rule == Rule::PackageLoads && finding.verdict != Verdict::Pass);
        let (mut tally, mut finds, mut count) = (BTreeMap::new(), Vec::<Find>::new(), 0);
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
        let decisive = |finding: &Finding| {
            finding.verdict == Verdict::Fail || (options.strict && finding.verdict == Verdict::Warn)
        };
        while count < self.conversations
            && !run.findings.iter().chain(finds.iter().map(|find| &find.finding)).any(decisive)
        {
            (self.progress)(SearchProgress::Searching { conversations: count });
            let batch: Vec<Conversation> = (count..self.conversations)
                .take(options.jobs * BATCH_A_JOB)
                .filter_map(|_| Some(strategy.new_tree(&mut runner).ok()?.current()))
                .collect();
            let Some((_, mut played)) = self.play(&batch, None, options)? else { break };
            count += played.scenarios.len();
            played.findings.retain(|finding| finding.scenario.parse::<usize>().is_ok());
            let is_new = |finding: &&Finding| {
                finding.is_broken()
                    && !self.known.contains(&finding.rule)
                    && finds.iter().all(|find| find.finding.rule != finding.rule)
            };
            let worst = played.findings.iter().filter(is_new).min_by_key(|finding| {
                (finding.verdict != Verdict::Fail, finding.caused_by.is_some(), &finding.scenario)
            });
            if let Some(finding) = worst {
                let index = finding.scenario.parse::<usize>().unwrap_or_default();
                finds.extend(self.shrink(batch[index].clone(), finding, options)?);
            }
            played.findings.into_iter().for_each(|finding| self.enter(&mut tally, finding));
            if played.scenarios.is_empty() {
                break;
            }
        }
        tally.retain(|rule, _| finds.iter().all(|find| find.finding.rule != *rule));
        run.findings.extend(finds.iter().map(|find| find.finding.clone()).chain(tally.into_values()));
        run.scenarios.extend(finds.iter_mut().filter_map(|find| find.played.take()));
        run.explored = Some(count);
        Ok(Exploration { results: run, finds })
    }

    /// `None` when the time is up. Scenario ids are positions in `batch`.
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
            ScenarioFile::of(&format!("{index:03}"), &script::scenario(conversation, title.clone(), &criteria))
        };
        let files: Vec<ScenarioFile> = batch.iter().enumerate().map(file).collect::<Result<_, _>>()?;
        match run_suite(self.under_test, &files, self.run_env, options, &|_| {}) {
            Err(RunError::Interrupted) => Ok(None),
            run => Ok(Some((files, run?))),
        }
    }

    /// `None` if the failure does not come again.
    fn shrink(
        &self,
        mut conversation: Conversation,
        first: &Finding,
        options: &Options,
    ) -> Result<Option<Find>, RunError> {
        conversation.moves.truncate(failing_step(first, &conversation));
        // This first replay is owed even when the time is up, since it is what gets written.
        let Some(mut best) = self.first_failing(&[conversation], first.rule, &self.options)? else { return Ok(None) };
        let mut tried = Vec::new();
        while !options.interrupted.load(Ordering::Relaxed) {
            (self.progress)(SearchProgress::Shrinking { rule: first.rule, steps: best.conversation.moves.len() });
            let untried =
                shrink::simpler(&best.conversation).into_iter().filter(|candidate| !tried.contains(candidate));
            let candidates: Vec<Conversation> = untried.take(options.jobs).collect();
            if candidates.is_empty() {
                break;
            }
            best = self.first_failing(&candidates, first.rule, options)?.unwrap_or(best);
            tried.extend(candidates);
        }
        Ok(Some(self.named(best)))
    }

    fn first_failing(
        &self,
        candidates: &[Conversation],
        rule: Rule,
        options: &Options,
    ) -> Result<Option<Find>, RunError> {
        let Some((mut files, mut run)) = self.play(candidates, Some(rule), options)? else { return Ok(None) };
        let failure = run
            .findings
            .into_iter()
            .find(|finding| finding.rule == rule && finding.is_broken() && finding.scenario.parse::<usize>().is_ok());
        Ok(failure.map(|finding| {
            let index = finding.scenario.parse::<usize>().unwrap_or_default();
            let played = run.scenarios.extract_if(.., |played| played.id == finding.scenario).next();
            Find { file: files.swap_remove(index), conversation: candidates[index].clone(), finding, played }
        }))
    }

    /// Gives a find a file name that nothing else has, unless that file says the same.
    fn named(&self, mut find: Find) -> Find {
        let stem = format!("{}-{}", find.finding.rule.id().replace('.', "-"), self.options.seed);
        let ids = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let path = |id: &str| self.folder.join(format!("{id}.toml"));
        let free = |id: &String| {
            !path(id).exists() || std::fs::read(path(id)).is_ok_and(|text| text == find.file.source.text.as_bytes())
        };
        let id = ids.into_iter().find(free).unwrap_or_default();
        find.file.source.name = path(&id).display().to_string();
        find.finding.detail.iter_mut().for_each(|detail| detail.file.clone_from(&find.file.source.name));
        find.played.iter_mut().for_each(|played| played.id.clone_from(&id));
        (find.file.id, find.finding.scenario, find.finding.caused_by) = (id.clone(), id, None);
        find
    }

    /// Keeps one result a rule for all conversations. One in which the plugin had nothing to do says nothing.
    fn enter(&self, tally: &mut BTreeMap<Rule, Finding>, finding: Finding) {
        let (verdict, message) = match finding.verdict {
            _ if finding.is_broken() && self.known.contains(&finding.rule) => (Verdict::Known, finding.message),
            _ if finding.is_broken() => {
                (finding.verdict, format!("in a conversation that was not saved: {}", finding.message))
            }
            verdict => (verdict, finding.message),
        };
        let weight = |finding: &Finding| {
            if finding.verdict == Verdict::Undetermined && finding.caused_by.is_some() {
                (Verdict::NotApplicable, 1)
            } else {
                (finding.verdict, 0)
            }
        };
        let entry = Finding {
            caused_by: finding.caused_by.filter(|_| finding.detail.is_none()),
            ..Finding::new(ALL_CONVERSATIONS, finding.rule, finding.level, verdict, message)
        };
        if tally.get(&entry.rule).is_none_or(|earlier| weight(&entry) > weight(earlier)) {
            tally.insert(entry.rule, entry);
        }
    }
}

fn failing_step(finding: &Finding, conversation: &Conversation) -> usize {
    finding.detail.as_ref().map_or(conversation.moves.len(), |detail| detail.step.number)
}
