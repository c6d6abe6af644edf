//! Turns a conversation into a scenario, with the checks that any conformant plugin must satisfy at each step.
//!
//! It expects only what the rules promise. Where plugins may differ, such as reminders after a store, it expects nothing.

use toml::Spanned;

use super::conversation::{AWKWARD, Act, Conversation, EngineFault, Move, PREFIXES, SESSIONS, TOPICS};
use crate::judge::Criteria;
use crate::model::{ConfigKey, EndOfTurn, Fault, FaultKind, Need, Operation, Rule, State};
use crate::scenario::{Check, Fire, Memory, Scenario, Start, Step, Stored};
use crate::text::name_of;

/// No two share enough words to be near duplicates. There is one for each move of the longest conversation.
const FACTS: [&str; *super::generate::MOVES.end()] = [
    "standup moves earlier",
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
/// Each prompt gets one, as a plugin may treat a repeated prompt as a repeated event.
const TAGS: [&str; *super::generate::MOVES.end()] = [
    "alpha", "bravo", "charlie", "delta", "foxtrot", "hotel", "india", "juliet", "november", "oscar", "quebec",
    "romeo", "sierra", "tango", "uniform", "whiskey",
];

struct Script<'a> {
    criteria: &'a Criteria<'a>,
    config: toml::Table,
    steps: Vec<Step>,
    state: State,
    facts_asked: usize,
    /// The position of the latest store that surely succeeded.
    success: Option<usize>,
    sessions: [Session; SESSIONS.len()],
}

#[derive(Default, Clone, Copy)]
struct Session {
    turn: Turn,
    ordinary_turns: usize,
    /// Something happened that a plugin may or may not count as a turn.
    irregular: bool,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Turn {
    #[default]
    Unknown,
    /// An ordinary prompt came at this position, and its Stop has not.
    Open(usize),
    Reminded,
}

pub fn scenario(conversation: &Conversation, title: String, criteria: &Criteria) -> Scenario {
    let mut config: toml::Table =
        conversation.config.iter().map(|(key, value)| (name_of(key), value.clone())).collect();
    if criteria.unmet(&[Need::Config, Need::Key(ConfigKey::StoreNudgeEvery)]).is_none() {
        config.entry(name_of(ConfigKey::StoreNudgeEvery)).or_insert(1.into());
    }
    let mut script = Script {
        criteria,
        config,
        steps: Vec::new(),
        state: State::Ready,
        facts_asked: 0,
        success: None,
        sessions: Default::default(),
    };
    let several_sessions = conversation.moves.iter().any(|one| one.session != 0);
    for one in &conversation.moves {
        let step = script.step(one);
        script.steps.push(Step { session: several_sessions.then(|| SESSIONS[one.session].to_owned()), ..step });
    }
    let recalled = |topic: &usize| conversation.moves.iter().any(|one| one.act == Act::Recall(*topic));
    let memories = (0..TOPICS.len())
        .filter(recalled)
        .map(|topic| (TOPICS[topic].0.to_owned(), Memory { title: TOPICS[topic].1.to_owned(), ..Memory::default() }));
    let steps = script.steps.into_iter().map(|step| Spanned::new(0..0, step)).collect();
    Scenario { title, memories: memories.collect(), steps, ..Scenario::default() }
}

impl Script<'_> {
    fn step(&mut self, one: &Move) -> Step {
        let state = if let EngineFault::State(state) = one.trouble { state } else { State::Ready };
        let mut step = Step {
            start: one.resumes.then_some(Start::Resume),
            config: (self.steps.is_empty() && !self.config.is_empty()).then(|| self.config.clone()),
            ..Step::default()
        };
        step.engine.state = (std::mem::replace(&mut self.state, state) != state).then_some(state);
        let stores = matches!(one.act, Act::Store(_) | Act::StoreAgain);
        if let EngineFault::Fault(kind) = one.trouble {
            step.faults.push(Fault {
                on: Some(if stores { Operation::Store } else { Operation::Recall }),
                call: None,
                kind,
            });
        }
        let tag = TAGS[self.steps.len()];
        match one.act {
            Act::Recall(topic) => self.recall(&mut step, topic, one.trouble),
            Act::Store(prefix) => self.store(&mut step, PREFIXES[prefix], true, one.trouble),
            Act::StoreAgain => self.store(&mut step, PREFIXES[0], self.facts_asked == 0, one.trouble),
            Act::Chat => step.say = Some(format!("weather {tag}")),
            Act::Awkward(index) => step.say = Some(AWKWARD[index].to_owned()),
            Act::Nomem => {
                step.say = Some(format!("/nomem weather {tag}"));
                self.expect(&mut step, Rule::RecallNomem, Check::NoRecall);
            }
            Act::LonePrompt => (step.fire, step.say) = (Some(Fire::Prompt), Some(format!("weather {tag}"))),
            Act::LoneStop => step.fire = Some(Fire::Stop),
            Act::ActiveStop => step.fire = Some(Fire::StopActive),
        }
        if !stores && !matches!(one.act, Act::Awkward(_)) {
            self.expect(&mut step, Rule::StoreOnlyWhenAsked, Check::NoWrite);
        }
        if self.criteria.promises.end_of_turn == EndOfTurn::Continues {
            self.end_of_turn(&mut step, one);
        }
        step
    }

    fn recall(&self, step: &mut Step, topic: usize, trouble: EngineFault) {
        let (name, title) = TOPICS[topic];
        step.say = Some(title.split(' ').take(2).chain([TAGS[self.steps.len()]]).collect::<Vec<_>>().join(" "));
        if trouble == EngineFault::None {
            self.expect(step, Rule::RecallReachesModel, Check::Recalled(vec![name.to_owned()]));
        } else {
            self.expect(step, Rule::RecallDegrades, Check::NoDebris);
        }
        self.expect(step, Rule::RecallDegrades, Check::NoStaleHits);
    }

    fn store(&mut self, step: &mut Step, prefix: &str, fresh: bool, trouble: EngineFault) {
        use FaultKind::{BareFail, Crash, Hang, IndexPending, Junk, Noise, Warn};
        self.facts_asked += usize::from(fresh);
        let fact = FACTS[self.facts_asked - 1];
        step.say = Some(format!("{prefix}{fact}"));
        if !self.config.contains_key(&name_of(ConfigKey::StoreForce)) {
            self.expect(step, Rule::StoreOnce, Check::OnePlainWrite);
        }
        match trouble {
            EngineFault::None | EngineFault::Fault(Noise | Warn) if fresh => {
                self.expect(step, Rule::StoreExact, Check::Stored(Stored { fact: fact.to_owned(), beyond: None }));
                self.expect(step, Rule::StoreReceipt, Check::Receipt);
                self.success = if trouble == EngineFault::None { Some(self.steps.len()) } else { self.success };
            }
            EngineFault::State(State::Unregistered | State::Locked | State::ReadOnly | State::Off)
            | EngineFault::Fault(Crash | Junk | BareFail | IndexPending | Hang) => {
                let Some(success) = self.success else { return };
                let name = self.steps[success].name.get_or_insert(format!("store {}", success + 1)).clone();
                self.expect(step, Rule::StoreNoFalseReceipt, Check::AnsweredUnlike(name));
            }
            _ => {}
        }
    }

    fn end_of_turn(&mut self, step: &mut Step, one: &Move) {
        let every = self.config.get(&name_of(ConfigKey::StoreNudgeEvery)).and_then(toml::Value::as_integer).unwrap_or(1)
            as usize;
        // A plugin may stay quiet for a while after any store, even an awkward one.
        let calm = one.trouble == EngineFault::None
            && self.steps.iter().chain([&*step]).all(|step| {
                !step.say.as_ref().is_some_and(|say| PREFIXES.iter().any(|prefix| say.starts_with(prefix.trim_end())))
            });
        let (position, mut session) = (self.steps.len(), self.sessions[one.session]);
        let ordinary = calm && matches!(one.act, Act::Recall(_) | Act::Chat);
        session.irregular |= !ordinary || one.resumes;
        session.ordinary_turns += usize::from(ordinary);
        let before = if one.resumes { Turn::Unknown } else { session.turn };
        let expectation = match (one.act, before) {
            (Act::ActiveStop, _) => Some((Rule::StopActive, Check::NotReminded)),
            (Act::LonePrompt, _) => None,
            _ if every == 0 => Some((Rule::ConfigKeys, Check::NotReminded)),
            (Act::LoneStop, Turn::Reminded) => Some((Rule::StopOnce, Check::NotReminded)),
            (Act::LoneStop, Turn::Open(since)) if calm && every == 1 => {
                Some((if since + 1 == position { Rule::StopAsks } else { Rule::StopSessions }, Check::Reminded))
            }
            _ if ordinary && every == 1 => Some((Rule::StopAsks, Check::Reminded)),
            _ if !session.irregular && session.ordinary_turns.is_multiple_of(every) => {
                Some((Rule::StopSessions, Check::Reminders(session.ordinary_turns / every)))
            }
            _ => None,
        };
        session.turn = match &expectation {
            Some((_, Check::Reminded) | (Rule::StopOnce, _)) => Turn::Reminded,
            _ if one.act == Act::LonePrompt && calm => Turn::Open(position),
            _ => Turn::Unknown,
        };
        self.sessions[one.session] = session;
        expectation.into_iter().for_each(|(rule, check)| self.expect(step, rule, check));
    }

    fn expect(&self, step: &mut Step, rule: Rule, check: Check) {
        if self.criteria.unmet(rule.needs()).is_none() {
            step.expect.entry(rule).or_default().push(Spanned::new(0..0, check));
        }
    }
}
