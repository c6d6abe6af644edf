//! The proptest strategy for conversations.
//!
//! Each conversation first picks a few kinds of step, and then uses only those. Some bugs need the same step three
//! times, or three steps in a certain order. This method finds them much sooner than picking each step from all kinds.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::strategy::Union;

use super::conversation::{
    Conversation, EngineFault, GeneratedStep, PREFIXES, SESSIONS, TOPICS, UNUSUAL_PROMPTS, UserAction,
};
use crate::judge::Criteria;
use crate::model::{ConfigKey, FaultKind, Feature, Need, State};

const KINDS_OF_STEP: std::ops::RangeInclusive<usize> = 2..=4;
pub const STEPS: std::ops::RangeInclusive<usize> = 8..=16;

/// The optional kinds of step that may be generated for this plugin on this machine.
pub struct GenerateOptions {
    pub hangs: bool,
    pub lone_events: bool,
    pub missing_engine: bool,
}

pub fn conversations(criteria: &Criteria, options: &GenerateOptions) -> BoxedStrategy<Conversation> {
    let kinds = vec((actions(criteria, options), engine_faults(options)), KINDS_OF_STEP);
    let steps = vec((any::<Index>(), any::<Index>(), 0..TOPICS.len(), proptest::bool::weighted(0.06)), STEPS);
    let compose = |(config, mut kinds, sessions, steps): (_, Vec<_>, usize, Vec<_>)| {
        // A recall without a fault shows most of the damage that other steps have done.
        kinds.push((UserAction::Recall(0), EngineFault::None));
        // The judge compares a failed store with a successful one, so the conversation needs both.
        let failing_store =
            kinds.iter().find(|(action, fault)| matches!(action, UserAction::Store(_)) && *fault != EngineFault::None);
        if let Some(&(action, _)) = failing_store {
            kinds.push((action, EngineFault::None));
        }
        let make = |(kind, session, topic, resumes): (Index, Index, usize, bool)| {
            let (action, fault) = *kind.get(&kinds);
            let action = if matches!(action, UserAction::Recall(_)) { UserAction::Recall(topic) } else { action };
            GeneratedStep { session: session.index(sessions), resumes, action, fault }
        };
        Conversation { config, steps: steps.into_iter().map(make).collect() }
    };
    (configs(criteria), kinds, select(vec![1, 1, 2, SESSIONS.len()]), steps).prop_map(compose).boxed()
}

fn actions(criteria: &Criteria, options: &GenerateOptions) -> BoxedStrategy<UserAction> {
    let stores = criteria.unmet(&[Need::Store]).is_none();
    let lone = options.lone_events && criteria.unmet(&[Need::Host(Feature::LoneEvents)]).is_none();
    let weighted = [
        (4, true, Just(UserAction::Recall(0)).boxed()),
        (1, true, Just(UserAction::Chat).boxed()),
        (6, stores, (0..PREFIXES.len()).prop_map(UserAction::Store).boxed()),
        (1, stores, Just(UserAction::StoreAgain).boxed()),
        (3, true, Just(UserAction::Nomem).boxed()),
        (2, true, (0..UNUSUAL_PROMPTS.len()).prop_map(UserAction::UnusualPrompt).boxed()),
        (2, lone, Just(UserAction::LonePrompt).boxed()),
        (2, lone, Just(UserAction::LoneStop).boxed()),
        (1, lone, Just(UserAction::ActiveStop).boxed()),
    ];
    Union::new_weighted(
        weighted.into_iter().filter(|(_, allowed, _)| *allowed).map(|(weight, _, action)| (weight, action)).collect(),
    )
    .boxed()
}

fn engine_faults(options: &GenerateOptions) -> BoxedStrategy<EngineFault> {
    use FaultKind::*;
    let mut states =
        vec![State::Empty, State::Unregistered, State::SignedOut, State::Locked, State::ReadOnly, State::Off];
    if options.missing_engine {
        states.push(State::Missing);
    }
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
    if options.hangs {
        faults.extend([Hang, CommitThenHang]);
    }
    prop_oneof![
        5 => Just(EngineFault::None),
        2 => select(states).prop_map(EngineFault::State),
        3 => select(faults).prop_map(EngineFault::Fault),
    ]
    .boxed()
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
