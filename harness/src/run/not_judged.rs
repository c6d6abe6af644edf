//! What a run did not judge. A green result says nothing about these things, so the conclusion names them.

use std::collections::BTreeSet;

use super::PluginUnderTest;
use super::other_machines::NOT_CHECKED;
use super::pending_scenario::PendingScenario;
use crate::model::{Event, Finding, Message, Mode};
use crate::text::count;

/// Returns one sentence for each kind of thing that was not judged.
pub(super) fn not_judged(under_test: &PluginUnderTest, played: &[PendingScenario], is_partial: bool) -> Vec<String> {
    let mut sentences = Vec::new();
    let is_unreviewed =
        |message: &&Message| under_test.approved.iter().all(|approved| approved.situation != message.situation);
    let unreviewed = played.iter().flat_map(|pending| &pending.messages).filter(is_unreviewed).count();
    if unreviewed > 0 {
        sentences.push(format!(
            "the wording of {} is unreviewed; see `respire-conform messages`",
            count(unreviewed, "message")
        ));
    }
    if !under_test.switched_off.is_empty() {
        sentences
            .push(format!("the config switches off these default promises: {}", under_test.switched_off.join(", ")));
    }

    let reasons = played.iter().flat_map(PendingScenario::findings).map(Finding::explanation);
    let unchecked: BTreeSet<&str> = reasons.filter_map(|reason| reason.strip_prefix(NOT_CHECKED)).collect();
    sentences.extend(unchecked.into_iter().map(str::to_owned));

    let plugin = under_test.plugin();
    let mut events = BTreeSet::new();
    // Only a whole run in the emulation shows that no scenario selects a hook.
    if under_test.mode == Mode::Emulated && !is_partial && !played.is_empty() {
        for (event, hook) in plugin.all_hooks() {
            let is_its_run = |(name, command): &(String, String)| name == event && *command == hook.command;
            if !played.iter().any(|pending| pending.fired.iter().any(is_its_run)) {
                events.insert(event);
            }
        }
    } else {
        let may_fire =
            |name: &str| !under_test.mode.is_real() && Event::OUTSIDE_TURNS.iter().any(|event| event.name() == name);
        let doubtful = plugin.other_hooks.iter().filter(|(name, hook)| hook.host_event.is_none() && !may_fire(name));
        events.extend(doubtful.map(|(name, _)| name.as_str()));
    }
    if !events.is_empty() {
        sentences.push(format!("a hook was never fired on: {}", Vec::from_iter(events).join(", ")));
    }
    sentences
}
