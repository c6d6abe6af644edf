//! The proptest strategy for conversations.
//!
//! Each conversation draws a few kinds of move and then uses only those. A fault that needs one move three times, or
//! three moves in order, is met far sooner that way than if every move were drawn from all kinds.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::strategy::Union;

use super::conversation::{AWKWARD, Act, Conversation, EngineFault, Move, PREFIXES, SESSIONS, TOPICS};
use crate::judge::Criteria;
use crate::model::{ConfigKey, FaultKind, Feature, Need, State};

const KINDS_OF_MOVE: std::ops::RangeInclusive<usize> = 2..=4;
pub const MOVES: std::ops::RangeInclusive<usize> = 8..=16;

/// What may be drawn for this plugin on this machine.
pub struct GenerateOptions {
    pub hangs: bool,
    pub lone_events: bool,
    pub missing_engine: bool,
}

pub fn conversations(criteria: &Criteria, options: &GenerateOptions) -> BoxedStrategy<Conversation> {
    let kinds = vec((acts(criteria, options), troubles(options)), KINDS_OF_MOVE);
    let moves = vec((any::<Index>(), any::<Index>(), 0..TOPICS.len(), proptest::bool::weighted(0.06)), MOVES);
    let compose = |(config, mut kinds, sessions, moves): (_, Vec<_>, usize, Vec<_>)| {
        // A healthy recall is what shows most of the damage that other moves have done.
        kinds.push((Act::Recall(0), EngineFault::None));
        // A failed store is judged against one that succeeded.
        let failing_store =
            kinds.iter().find(|(act, trouble)| matches!(act, Act::Store(_)) && *trouble != EngineFault::None);
        kinds.extend(failing_store.map(|(act, _)| (*act, EngineFault::None)));
        let make = |(kind, session, topic, resumes): (Index, Index, usize, bool)| {
            let (act, trouble) = *kind.get(&kinds);
            let act = if matches!(act, Act::Recall(_)) { Act::Recall(topic) } else { act };
            Move { session: session.index(sessions), resumes, act, trouble }
        };
        Conversation { config, moves: moves.into_iter().map(make).collect() }
    };
    (configs(criteria), kinds, select(vec![1, 1, 2, SESSIONS.len()]), moves).prop_map(compose).boxed()
}

fn acts(criteria: &Criteria, options: &GenerateOptions) -> BoxedStrategy<Act> {
    let stores = criteria.unmet(&[Need::Store]).is_none();
    let lone = options.lone_events && criteria.unmet(&[Need::Host(Feature::LoneEvents)]).is_none();
    let weighted = [
        (4, true, Just(Act::Recall(0)).boxed()),
        (1, true, Just(Act::Chat).boxed()),
        (6, stores, (0..PREFIXES.len()).prop_map(Act::Store).boxed()),
        (1, stores, Just(Act::StoreAgain).boxed()),
        (3, true, Just(Act::Nomem).boxed()),
        (2, true, (0..AWKWARD.len()).prop_map(Act::Awkward).boxed()),
        (2, lone, Just(Act::LonePrompt).boxed()),
        (2, lone, Just(Act::LoneStop).boxed()),
        (1, lone, Just(Act::ActiveStop).boxed()),
    ];
    Union::new_weighted(
        weighted.into_iter().filter(|(_, allowed, _)| *allowed).map(|(weight, _, act)| (weight, act)).collect(),
    )
    .boxed()
}

fn troubles(options: &GenerateOptions) -> BoxedStrategy<EngineFault> {
    use FaultKind::*;
    let mut states =
        vec![State::Empty, State::Unregistered, State::SignedOut, State::Locked, State::ReadOnly, State::Off];
    states.extend(options.missing_engine.then_some(State::Missing));
    let mut faults = vec![
        Crash,
        Junk,
        BareFail,
        IndexPending,
        CutJson,
        WrongTypes,
        Banner,
        Noise,
        Warn,
        CommitThenJunk,
        OutcomeUnknown,
    ];
    faults.extend([Hang, CommitThenHang].into_iter().filter(|_| options.hangs));
    prop_oneof![5 => Just(EngineFault::None), 2 => select(states).prop_map(EngineFault::State), 3 => select(faults).prop_map(EngineFault::Fault)].boxed()
}

fn configs(criteria: &Criteria) -> BoxedStrategy<Vec<(ConfigKey, toml::Value)>> {
    let mut settings: Vec<(ConfigKey, toml::Value)> = vec![
        (ConfigKey::StoreNudgeEvery, 0.into()),
        (ConfigKey::StoreNudgeEvery, 2.into()),
        (ConfigKey::StoreNudgeEvery, 3.into()),
        (ConfigKey::StoreForce, true.into()),
        (ConfigKey::RecallLimit, 1.into()),
        (ConfigKey::RecallThreshold, 0.5.into()),
        (ConfigKey::BudgetChars, 400.into()),
        (ConfigKey::MinPromptChars, 5.into()),
        (ConfigKey::SessionRules, false.into()),
        (ConfigKey::Log, false.into()),
    ];
    settings.retain(|(key, _)| criteria.unmet(&[Need::Config, Need::Key(*key)]).is_none());
    let most = settings.len().min(2);
    subsequence(settings, 0..=most).boxed()
}
