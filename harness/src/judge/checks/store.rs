//! Checks on store prefixes: what was written, and whether the model was told the truth about it.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::judge::wording::{
    exchanged, has_own_status, lines_beyond, lines_beyond_without, misquotes, names_memory, own_words, quotes,
    reads_like, statuses,
};
use crate::model::{EngineCall, Feature, Operation};
use crate::scenario::{Check, Stored};
use crate::text::quote;

const ENGINE_PACKAGES: [&str; 2] = ["@rsrsai/cli", "rsrs-cli"];

/// Where background work is promised, it may write after the turn.
fn writes(played: PlayedStep<'_>) -> Vec<&EngineCall> {
    let record = played.record();
    let background = played.criteria.promises.end_of_turn == crate::model::EndOfTurn::Background;
    let calls: Vec<&EngineCall> =
        if background { record.prompt_calls().collect() } else { record.calls.iter().collect() };
    calls.into_iter().filter(|call| call.operation == Operation::Store).collect()
}

fn fact_asked_for(played: PlayedStep<'_>) -> Option<&Stored> {
    played
        .step()
        .checks()
        .find_map(|check| if let Check::Stored(stored) = check.get_ref() { Some(stored) } else { None })
}

/// Whether this step asked for a store and got a hand-off, as the plugin may promise.
pub fn handed_off(played: PlayedStep) -> bool {
    let may = played.criteria.promises.store.may_hand_off();
    may && writes(played).is_empty() && fact_asked_for(played).is_some_and(|stored| hand_off(played, stored).is_ok())
}

pub fn stored(played: PlayedStep, stored: &Stored) -> Checked {
    let (writes, promise, fact) = (writes(played), played.criteria.promises.store, &stored.fact);
    let earlier =
        || (0..played.index).map(|index| played.at(index)).filter(|earlier| fact_asked_for(*earlier).is_some());
    let mixed = || {
        CheckResult::wrong("one store prefix was written and another handed to the model", "one way for all prefixes")
    };
    let expected = format!("one important write of {}", quote(fact));
    let write = match writes[..] {
        [] if promise.may_hand_off() => {
            hand_off(played, stored)?;
            forbid(earlier().filter(|earlier| !self::writes(*earlier).is_empty()), |_| mixed())?;
            return Err(CheckResult::Held(Some(
                "hand-off: the model is told to store the fact, in words that are not checked".to_owned(),
            )));
        }
        [] => return Err(CheckResult::missing("the engine got no write", expected)),
        [write] if promise.may_write() => write,
        [_] => return Err(CheckResult::wrong("the plugin wrote, although it promises a hand-off", "no write")),
        _ => return Err(CheckResult::wrong(format!("the engine got {} writes", writes.len()), expected)),
    };
    let is_joined = played.criteria.host.info().has(Feature::OneLinePrompt) && fact.contains('\n');
    ensure(!is_joined || write.text != fact.replace(['\r', '\n'], ""), || {
        CheckResult::NotApplicable("this host removes a prompt's line breaks before a hook gets it".to_owned())
    })?;
    ensure(write.text == *fact, || {
        CheckResult::wrong(format!("{} was written, which is not the fact", quote(&write.text)), &expected)
    })?;
    ensure(write.important, || {
        CheckResult::wrong("the fact was written as trivial, so recall will not find it", &expected)
    })?;
    forbid(earlier().filter(|earlier| handed_off(*earlier)), |_| mixed())?;
    Err(CheckResult::Held(Some("write: the plugin stores the fact itself".to_owned())))
}

/// The lines of this step's answer that an ordinary prompt does not get. An echo of the prompt is not such a line.
fn hand_off_lines(played: PlayedStep, stored: &Stored) -> String {
    let ordinary = stored.beyond.as_ref().map(|name| played.named(name));
    let ordinary_answer = ordinary.map(|step| step.record().answer()).unwrap_or_default();
    let mut prompts: Vec<String> =
        ordinary.iter().chain([&played]).filter_map(|step| step.step().say.clone()).collect();
    prompts.push(stored.fact.clone());
    lines_beyond_without(&played.record().answer(), &ordinary_answer, &prompts).join("\n")
}

/// A hand-off may repeat the fact or point to the user's message, but must not give the model another fact.
fn hand_off(played: PlayedStep, stored: &Stored) -> Checked {
    let facts = played.criteria.host.info();
    let lines = hand_off_lines(played, stored);
    let expected = format!("a write of {}, or text that tells the model to store it", quote(&stored.fact));
    ensure(!lines.is_empty(), || {
        CheckResult::missing("nothing was written, and the model got nothing about it", &expected)
    })?;
    ensure(facts.has(Feature::BareHandOff) || names_memory(&lines), || {
        CheckResult::missing(
            "nothing was written, and the model's text names neither `rsrs` nor a memory tool",
            &expected,
        )
    })?;
    let answer = played.record().answer();
    let is_joined = facts.has(Feature::OneLinePrompt) && quotes(&answer, &stored.fact.replace(['\r', '\n'], ""));
    ensure(is_joined || !misquotes(&answer, &stored.fact), || {
        CheckResult::wrong("the fact was handed to the model cut or changed", &expected)
    })
}

pub fn receipt(played: PlayedStep) -> Checked {
    let committed = writes(played).into_iter().find_map(|write| write.committed.as_deref());
    let id =
        &committed.ok_or_else(|| CheckResult::missing("no write was committed", "the short id of the new entry"))?[..8];
    ensure(played.record().answer().contains(id), || {
        CheckResult::missing(
            format!("the fact was stored as {id}, but the model was not given that id"),
            format!("a receipt with {id}"),
        )
    })
}

pub fn answered_unlike(played: PlayedStep, name: &str) -> Checked {
    let (other, answer) = (played.named(name), played.record().answer());
    let other_answer = other.record().answer();
    let expected = format!("an answer that does not read like this one:\n{other_answer}");
    ensure(!answer.trim().is_empty(), || {
        CheckResult::missing("the model was told nothing about this store", &expected)
    })?;
    let mut supplied = exchanged(played.record().calls.iter().chain(&other.record().calls));
    supplied.extend([played, other].iter().filter_map(|step| step.step().say.clone()));
    let statuses = statuses(played.record().calls.iter());
    let alike = reads_like(&own_words(&answer, &supplied), &own_words(&other_answer, &supplied))
        && !has_own_status(&answer, &other_answer, &statuses);
    ensure(!alike, || {
        CheckResult::wrong(
            format!(
                "the model cannot tell this outcome from the one in step `{name}`: the plugin's own words read the same"
            ),
            &expected,
        )
    })
}

pub fn candidates(played: PlayedStep) -> Checked {
    let ids: Vec<&str> = writes(played).iter().flat_map(|write| &write.candidates).map(|id| &id[..8]).collect();
    ensure(!ids.is_empty(), || {
        CheckResult::missing("no write was checked for duplicates", "the short ids of the similar entries")
    })?;
    let answer = played.record().answer();
    forbid(ids.iter().filter(|id| !answer.contains(**id)), |id| {
        CheckResult::missing(format!("the candidate {id} did not reach the model"), ids.join("\n"))
    })
}

pub fn one_plain_write(played: PlayedStep) -> Checked {
    let (writes, expected) = (writes(played), "one write, without `--force`");
    ensure(writes.len() <= 1, || CheckResult::wrong(format!("the write was sent {} times", writes.len()), expected))?;
    forbid(writes.iter().filter(|write| write.forced), |_| {
        CheckResult::wrong("the plugin added `--force` by itself", expected)
    })
}

pub fn forced_write(played: PlayedStep) -> Checked {
    let forced = matches!(writes(played)[..], [write] if write.forced && write.committed.is_some());
    ensure(forced, || {
        CheckResult::missing("the fact was not committed by one write with `--force`", "one write with `--force`")
    })
}

pub fn no_write(played: PlayedStep) -> Checked {
    forbid(writes(played), |write| {
        CheckResult::wrong(format!("{} was sent as a write", quote(&write.text)), "no write")
    })
}

pub fn not_stored(played: PlayedStep, fact: &str) -> Checked {
    no_write(played)?;
    if !played.criteria.promises.store.may_hand_off() {
        return Ok(());
    }
    // Repeating a query above its hits is no hand-off.
    let record = played.record();
    let answer =
        record.calls_to(Operation::Recall).fold(record.answer(), |answer, call| answer.replace(&call.text, ""));
    let expected = "nothing about the fact";
    ensure(!answer.contains(fact), || CheckResult::wrong("the fact was handed to the model", expected))?;
    // A hand-off that only points to the user's message is known by an earlier one.
    for earlier in (0..played.index).map(|index| played.at(index)) {
        let Some(stored) = fact_asked_for(earlier) else { continue };
        if stored.beyond.is_some() && handed_off(earlier) {
            let is_repeated = lines_beyond(&hand_off_lines(earlier, stored), &answer).is_empty();
            ensure(!is_repeated, || CheckResult::wrong("the model was told to store this prompt", expected))?;
        }
    }
    Ok(())
}

pub fn install_command(played: PlayedStep) -> Checked {
    let expected = format!("npm i -g {}", ENGINE_PACKAGES[0]);
    forbid(&played.record().installs, |command| {
        CheckResult::wrong(format!("the plugin ran {} by itself", quote(command)), &expected)
    })?;
    let context = played.record().context();
    ensure(ENGINE_PACKAGES.iter().any(|package| context.contains(package)), || {
        CheckResult::missing("the model was not given the install command", &expected)
    })
}
