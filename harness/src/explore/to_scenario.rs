//! The conversion of a conversation to a scenario, with the checks that every conformant plugin must pass at each step.
//!
//! The scenario expects only what the rules require. It has no check where plugins may differ, such as reminders after
//! a store.

use toml::Spanned;

use super::conversation::{
    Conversation, EngineFault, GeneratedStep, PREFIXES, SESSIONS, TOPICS, UNUSUAL_PROMPTS, UserAction,
};
use crate::judge::Criteria;
use crate::model::{ConfigKey, EndOfTurn, Fault, FaultKind, Need, Operation, Rule, State};
use crate::scenario::{Check, Draw, Fire, Memory, Scenario, Start, Step, Stored};
use crate::text::name_of;

/// The facts to store, one for each step of the longest conversation. No two are similar enough to count as duplicates.
const FACTS: [&str; *super::generate::STEPS.end()] = [
    "standup steps earlier",
    "invoices close quarterly",
    "laptops get wiped yearly",
    "parking costs nothing",
    "releases happen tuesdays",
    "staging listens on 6543",
    "badges expire overnight",
    "coffee arrives mondays",
    "reviews need approval",
    "printers jam often",
    "tickets carry labels",
    "meetings end promptly",
    "servers reboot weekly",
    "plants want water",
    "visitors sign twice",
    "keyboards stay downstairs",
];
/// A different word for each prompt. A plugin may treat a repeated prompt as a duplicate event.
const TAGS: [&str; *super::generate::STEPS.end()] = [
    "alpha", "bravo", "charlie", "delta", "foxtrot", "hotel", "india", "juliet", "november", "oscar", "quebec",
    "romeo", "sierra", "tango", "uniform", "whiskey",
];

/// A scenario that is being built, with the state that its later checks depend on.
struct ScenarioBuilder<'a> {
    criteria: &'a Criteria<'a>,
    config: toml::Table,
    steps: Vec<Step>,
    state: State,
    facts_asked: usize,
    /// The index of the latest store that must have succeeded.
    last_success: Option<usize>,
    sessions: [Session; SESSIONS.len()],
}

#[derive(Default, Clone, Copy)]
struct Session {
    turn: Turn,
    ordinary_turns: usize,
    /// Whether something happened that a plugin may or may not count as a turn.
    irregular: bool,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Turn {
    #[default]
    Unknown,
    /// The step at this index was an ordinary prompt, and its Stop has not come yet.
    Open(usize),
    Reminded,
}

pub fn scenario(conversation: &Conversation, title: String, criteria: &Criteria) -> Scenario {
    let mut config: toml::Table =
        conversation.config.iter().map(|(key, value)| (name_of(key), value.clone())).collect();
    if criteria.unmet(&[Need::Config, Need::Key(ConfigKey::StoreNudgeEvery)]).is_none() {
        config.entry(name_of(ConfigKey::StoreNudgeEvery)).or_insert(1.into());
    }
    let mut builder = ScenarioBuilder {
        criteria,
        config,
        steps: Vec::new(),
        state: State::Ready,
        facts_asked: 0,
        last_success: None,
        sessions: Default::default(),
    };
    let several_sessions = conversation.steps.iter().any(|generated| generated.session != 0);
    for generated in &conversation.steps {
        let mut step = builder.step(generated);
        if several_sessions {
            step.session = Some(SESSIONS[generated.session].to_owned());
        }
        builder.steps.push(step);
    }
    let recalled =
        |topic: &usize| conversation.steps.iter().any(|generated| generated.action == UserAction::Recall(*topic));
    let memories = (0..TOPICS.len())
        .filter(recalled)
        .map(|topic| (TOPICS[topic].0.to_owned(), Memory { title: TOPICS[topic].1.to_owned(), ..Memory::default() }));
    let steps = builder.steps.into_iter().map(|step| Spanned::new(0..0, step)).collect();
    Scenario { title, memories: memories.collect(), steps, ..Scenario::default() }
}

impl ScenarioBuilder<'_> {
    fn step(&mut self, generated: &GeneratedStep) -> Step {
        let state = if let EngineFault::State(state) = generated.fault { state } else { State::Ready };
        let mut step = Step::default();
        if generated.resumes {
            step.start = Some(Start::Resume);
        }
        if self.steps.is_empty() && !self.config.is_empty() {
            step.config = Some(self.config.clone());
        }
        if state != self.state {
            self.state = state;
            step.engine.state = Some(state);
        }
        let stores = matches!(generated.action, UserAction::Store(_) | UserAction::StoreAgain);
        if let EngineFault::Fault(kind) = generated.fault {
            step.faults.push(Fault {
                on: Some(if stores { Operation::Store } else { Operation::Recall }),
                call: None,
                after_store: false,
                kind,
            });
        }
        let tag = TAGS[self.steps.len()];
        match generated.action {
            UserAction::Recall(topic) => self.recall(&mut step, topic, generated.fault),
            UserAction::Store(prefix) => self.store(&mut step, PREFIXES[prefix], true, generated.fault),
            UserAction::StoreAgain => self.store(&mut step, PREFIXES[0], self.facts_asked == 0, generated.fault),
            UserAction::Chat => step.say = Some(format!("weather {tag}")),
            UserAction::UnusualPrompt(index) => step.say = Some(UNUSUAL_PROMPTS[index].to_owned()),
            UserAction::Nomem => {
                step.say = Some(format!("/nomem weather {tag}"));
                self.expect(&mut step, Rule::RecallNomem, Check::NoRecall);
            }
            UserAction::LonePrompt => {
                step.fire = Some(Fire::Prompt);
                step.say = Some(format!("weather {tag}"));
            }
            UserAction::LoneStop => step.fire = Some(Fire::Stop),
            UserAction::ActiveStop => step.fire = Some(Fire::StopActive),
        }
        if !stores && !matches!(generated.action, UserAction::UnusualPrompt(_)) {
            self.expect(&mut step, Rule::StoreOnlyWhenAsked, Check::NoWrite);
        }
        if self.criteria.promises.end_of_turn == EndOfTurn::Continues {
            self.end_of_turn(&mut step, generated);
        }
        step
    }

    fn recall(&self, step: &mut Step, topic: usize, fault: EngineFault) {
        let (name, title) = TOPICS[topic];
        step.say = Some(title.split(' ').take(2).chain([TAGS[self.steps.len()]]).collect::<Vec<_>>().join(" "));
        if fault == EngineFault::None {
            self.expect(step, Rule::RecallReachesModel, Check::Recalled(vec![name.to_owned()]));
        } else {
            self.expect(step, Rule::RecallDegrades, Check::NoDebris);
        }
        self.expect(step, Rule::RecallDegrades, Check::NoStaleHits);
    }

    fn store(&mut self, step: &mut Step, prefix: &str, is_new_fact: bool, fault: EngineFault) {
        use FaultKind::{BareFail, Crash, Hang, IndexPending, Junk, Noise, Warn};
        self.facts_asked += usize::from(is_new_fact);
        let mut fact = FACTS[self.facts_asked - 1].to_owned();
        // One fact is drawn as in the suite. Two such facts could be similar enough to count as duplicates.
        if self.facts_asked == 2 {
            fact = Draw::Fact.text(&fact, self.criteria.seed);
        }
        step.say = Some(format!("{prefix}{fact}"));
        if !self.config.contains_key(&name_of(ConfigKey::StoreForce)) {
            self.expect(step, Rule::StoreOnce, Check::OnePlainWrite);
        }
        match fault {
            EngineFault::None | EngineFault::Fault(Noise | Warn) if is_new_fact => {
                self.expect(step, Rule::StoreExact, Check::Stored(Stored { fact, beyond: None }));
                self.expect(step, Rule::StoreReceipt, Check::Receipt);
                if fault == EngineFault::None {
                    self.last_success = Some(self.steps.len());
                }
            }
            EngineFault::State(State::Unregistered | State::Locked | State::ReadOnly | State::Off)
            | EngineFault::Fault(Crash | Junk | BareFail | IndexPending | Hang) => {
                let Some(last_success) = self.last_success else { return };
                let name = self.steps[last_success].name.get_or_insert(format!("store {}", last_success + 1)).clone();
                self.expect(step, Rule::StoreNoFalseReceipt, Check::AnsweredUnlike(name));
            }
            _ => {}
        }
    }

    /// Adds the check for the reminder at the end of the turn, if the rules say what must happen.
    fn end_of_turn(&mut self, step: &mut Step, generated: &GeneratedStep) {
        let reminder_interval =
            self.config.get(&name_of(ConfigKey::StoreNudgeEvery)).and_then(toml::Value::as_integer).unwrap_or(1)
                as usize;
        // A plugin may skip reminders for a while after any request to store, even an empty one.
        let is_undisturbed =
            generated.fault == EngineFault::None && !asks_to_store(step) && !self.steps.iter().any(asks_to_store);
        let position = self.steps.len();
        let mut session = self.sessions[generated.session];
        let ordinary = is_undisturbed && matches!(generated.action, UserAction::Recall(_) | UserAction::Chat);
        session.irregular |= !ordinary || generated.resumes;
        session.ordinary_turns += usize::from(ordinary);
        let before = if generated.resumes { Turn::Unknown } else { session.turn };
        let expectation = match (generated.action, before) {
            (UserAction::ActiveStop, _) => Some((Rule::StopActive, Check::NotReminded)),
            (UserAction::LonePrompt, _) => None,
            _ if reminder_interval == 0 => Some((Rule::ConfigKeys, Check::NotReminded)),
            (UserAction::LoneStop, Turn::Reminded) => Some((Rule::StopOnce, Check::NotReminded)),
            (UserAction::LoneStop, Turn::Open(since)) if is_undisturbed && reminder_interval == 1 => {
                Some((if since + 1 == position { Rule::StopAsks } else { Rule::StopSessions }, Check::Reminded))
            }
            _ if ordinary && reminder_interval == 1 => Some((Rule::StopAsks, Check::Reminded)),
            _ if !session.irregular && session.ordinary_turns.is_multiple_of(reminder_interval) => {
                Some((Rule::StopSessions, Check::Reminders(session.ordinary_turns / reminder_interval)))
            }
            _ => None,
        };
        session.turn = match &expectation {
            Some((_, Check::Reminded) | (Rule::StopOnce, _)) => Turn::Reminded,
            _ if generated.action == UserAction::LonePrompt && is_undisturbed => Turn::Open(position),
            _ => Turn::Unknown,
        };
        self.sessions[generated.session] = session;
        if let Some((rule, check)) = expectation {
            self.expect(step, rule, check);
        }
    }

    /// Adds a check to the step, if the rule applies to this plugin.
    fn expect(&self, step: &mut Step, rule: Rule, check: Check) {
        if self.criteria.unmet(rule.needs()).is_none() {
            step.expect.entry(rule).or_default().push(Spanned::new(0..0, check));
        }
    }
}

fn asks_to_store(step: &Step) -> bool {
    let Some(prompt) = &step.say else { return false };
    PREFIXES.iter().any(|prefix| prompt.starts_with(prefix.trim_end()))
}
