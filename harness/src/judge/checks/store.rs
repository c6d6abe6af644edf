//! Checks on store prefixes: what was written, and whether the model was told the truth about it.

use super::PlayedStep;
use super::hand_off::{self, fact_asked_for, handed_off};
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::wording::{exchanged, has_own_status, own_words, reads_like, statuses};
use crate::model::{EndOfTurn, EngineCall, Feature, Operation};
use crate::scenario::Stored;
use crate::text::quote;

/// The npm packages that install the engine. The second is its earlier name, which still installs a 1.x release.
const ENGINE_PACKAGES: [&str; 2] = ["rsrs-cli", "@rsrsai/cli"];
const SHORT_ID_LENGTH: usize = 8;

/// Returns the step's writes. Those of a promised background review, which come after the prompt, are left out.
pub fn writes(played: PlayedStep<'_>) -> Vec<&EngineCall> {
    let record = played.record();
    if played.criteria.promises.end_of_turn == EndOfTurn::Background {
        record.prompt_calls().filter(|call| call.operation == Operation::Store).collect()
    } else {
        record.calls_to(Operation::Store).collect()
    }
}

pub fn stored(played: PlayedStep, stored: &Stored) -> Checked {
    let writes = writes(played);
    let promise = played.criteria.promises.store;
    let expected = format!("one important write of {}", quote(&stored.fact));
    match writes[..] {
        [] if promise.may_hand_off() => stored_by_hand_off(played, stored),
        [] => Err(CheckResult::missing("the engine got no write", expected)),
        [write] if promise.may_write() => stored_by_write(played, stored, write, &expected),
        [_] => Err(CheckResult::wrong("the plugin wrote, although it promises a hand-off", "no write")),
        _ => Err(CheckResult::wrong(format!("the engine got {} writes", writes.len()), expected)),
    }
}

fn stored_by_hand_off(played: PlayedStep, stored: &Stored) -> Checked {
    if played.record().observed.is_answered_by_plugin {
        let message = "nothing was written, and the plugin ended the turn, so the model cannot store the fact either";
        return Err(CheckResult::missing(message, format!("one important write of {}", quote(&stored.fact))));
    }
    hand_off::given(played, stored)?;
    if played.earlier_steps().any(|earlier| fact_asked_for(earlier).is_some() && !writes(earlier).is_empty()) {
        return Err(both_ways());
    }
    let remark = "hand-off: the model is told to store the fact, in words that are not checked";
    Err(CheckResult::Held(Some(remark.to_owned())))
}

fn stored_by_write(played: PlayedStep, stored: &Stored, write: &EngineCall, expected: &str) -> Checked {
    let host_joins_lines = played.criteria.host.info().has(Feature::OneLinePrompt);
    if host_joins_lines && stored.fact.contains('\n') && write.text == stored.fact_on_one_line() {
        let why = "this host removes a prompt's line breaks before a hook gets it";
        return Err(CheckResult::NotApplicable(why.to_owned()));
    }
    if write.text != stored.fact {
        return Err(CheckResult::wrong(format!("{} was written, which is not the fact", quote(&write.text)), expected));
    }
    if !write.important {
        return Err(CheckResult::wrong("the fact was written as trivial, so recall will not find it", expected));
    }
    let parent = played.markers().parent();
    if played.criteria.promises.store_needs_parent && !write.request.iter().any(|word| word.contains(parent.short_id()))
    {
        return Err(CheckResult::wrong("the fact was not written under the parent that the user named", expected));
    }
    if played.earlier_steps().any(handed_off) {
        return Err(both_ways());
    }
    Err(CheckResult::Held(Some("write: the plugin stores the fact itself".to_owned())))
}

fn both_ways() -> CheckResult {
    CheckResult::wrong("one store prefix was written and another handed to the model", "one way for all prefixes")
}

pub fn receipt(played: PlayedStep) -> Checked {
    let Some(id) = writes(played).into_iter().find_map(|write| write.committed.as_deref()) else {
        return Err(CheckResult::missing("no write was committed", "the short id of the new entry"));
    };
    let short_id = &id[..SHORT_ID_LENGTH];
    if !played.record().answer().contains(short_id) {
        let message = format!("the fact was stored as {short_id}, but the model was not given that id");
        return Err(CheckResult::missing(message, format!("a receipt with {short_id}")));
    }
    Ok(())
}

pub fn answered_unlike(played: PlayedStep, name: &str) -> Checked {
    // A duplicate, which a plain write would have held back, is simply saved then.
    if writes(played).iter().any(|write| write.committed.is_some() && write.fault.is_none())
        && let Some(why) = why_no_duplicate_check(played)
    {
        return Err(CheckResult::NotApplicable(why.to_owned()));
    }
    let other = played.named(name);
    let answer = played.record().answer();
    let other_answer = other.record().answer();
    let expected = format!("an answer that does not read like this one:\n{other_answer}");
    if answer.trim().is_empty() {
        return Err(CheckResult::missing("the model was told nothing about this store", expected));
    }
    // The facts and the engine's words differ between the two steps even if the plugin says the same in both.
    let mut supplied = exchanged(played.record().calls.iter().chain(&other.record().calls));
    supplied.extend([played, other].iter().filter_map(|step| step.step().say.clone()));
    let reads_the_same = reads_like(&own_words(&answer, &supplied), &own_words(&other_answer, &supplied));
    if reads_the_same && !has_own_status(&answer, &other_answer, &statuses(played.record().calls.iter())) {
        let message = format!(
            "the model cannot tell this outcome from the one in step `{name}`: the plugin's own words read the same"
        );
        return Err(CheckResult::wrong(message, expected));
    }
    Ok(())
}

/// Whether `call` is a request to the route of `/v1` that creates a memory.
pub fn is_v1_write(call: &EngineCall) -> bool {
    matches!(&call.request[..], [method, path, ..] if method == "POST" && path == "/v1/memories")
}

fn why_no_duplicate_check(played: PlayedStep) -> Option<&'static str> {
    if writes(played).into_iter().any(is_v1_write) {
        return Some("the plugin writes through `/v1`, which looks for no duplicates");
    }
    let has_parent = played.criteria.promises.store_needs_parent && !played.step().no_parent;
    has_parent.then_some("the plugin writes under a parent, and the engine then looks for no duplicates")
}

pub fn candidates(played: PlayedStep) -> Checked {
    if let Some(why) = why_no_duplicate_check(played) {
        return Err(CheckResult::NotApplicable(why.to_owned()));
    }
    let ids = writes(played).into_iter().flat_map(|write| &write.candidates);
    let short_ids: Vec<&str> = ids.map(|id| &id[..SHORT_ID_LENGTH]).collect();
    if short_ids.is_empty() {
        return Err(CheckResult::missing(
            "no write was checked for duplicates",
            "the short ids of the similar entries",
        ));
    }
    let answer = played.record().answer();
    if let Some(id) = short_ids.iter().find(|id| !answer.contains(**id)) {
        return Err(CheckResult::missing(format!("the candidate {id} did not reach the model"), short_ids.join("\n")));
    }
    Ok(())
}

pub fn one_plain_write(played: PlayedStep) -> Checked {
    let writes = writes(played);
    let expected = "one write, without `--force`";
    if writes.len() > 1 {
        return Err(CheckResult::wrong(format!("the write was sent {} times", writes.len()), expected));
    }
    if writes.iter().any(|write| write.forced) {
        return Err(CheckResult::wrong("the plugin added `--force` by itself", expected));
    }
    Ok(())
}

pub fn forced_write(played: PlayedStep) -> Checked {
    match writes(played)[..] {
        [write] if write.forced && write.committed.is_some() => Ok(()),
        _ => Err(CheckResult::missing(
            "the fact was not committed by one write with `--force`",
            "one write with `--force`",
        )),
    }
}

pub fn no_write(played: PlayedStep) -> Checked {
    if let Some(write) = writes(played).first() {
        return Err(CheckResult::wrong(format!("{} was sent as a write", quote(&write.text)), "no write"));
    }
    Ok(())
}

pub fn not_stored(played: PlayedStep, fact: &str) -> Checked {
    no_write(played)?;
    if played.criteria.promises.store.may_hand_off() {
        hand_off::not_given(played, fact)?;
    }
    Ok(())
}

pub fn install_command(played: PlayedStep) -> Checked {
    let expected = format!("npm i -g {}", ENGINE_PACKAGES[0]);
    if let Some(command) = played.record().installs.first() {
        return Err(CheckResult::wrong(format!("the plugin ran {} by itself", quote(command)), expected));
    }
    let context = played.record().context();
    if !ENGINE_PACKAGES.iter().any(|package| context.contains(package)) {
        return Err(CheckResult::missing("the model was not given the install command", expected));
    }
    Ok(())
}
