//! Checks on store prefixes: what was written, and whether the model was told the truth about it.

use fake_rsrs::Operation;

use super::Moment;
use crate::host::Feature;
use crate::judge::ruling::{Checked, Ruling, ensure, forbid};
use crate::judge::wording::{
    exchanged, has_own_status, lines_beyond, lines_beyond_without, misquotes, names_memory, own_words, quotes,
    reads_like, statuses,
};
use crate::scenario::{Check, Stored};
use crate::text::quote;
use crate::transcript::EngineCall;

const ENGINE_PACKAGES: [&str; 2] = ["@rsrsai/cli", "rsrs-cli"];

/// Where background work is promised, it may write after the turn.
fn writes(moment: Moment<'_>) -> Vec<&EngineCall> {
    let record = moment.record();
    let background = moment.standard.promises.end_of_turn == crate::plugin::EndOfTurn::Background;
    let calls: Vec<&EngineCall> =
        if background { record.prompt_calls().collect() } else { record.calls.iter().collect() };
    calls.into_iter().filter(|call| call.operation == Operation::Store).collect()
}

fn fact_asked_for(moment: Moment<'_>) -> Option<&Stored> {
    moment
        .step()
        .checks()
        .find_map(|check| if let Check::Stored(stored) = check.get_ref() { Some(stored) } else { None })
}

/// Whether this step asked for a store and got a hand-off, as the plugin may promise.
pub fn handed_off(moment: Moment) -> bool {
    let may = moment.standard.promises.store.may_hand_off();
    may && writes(moment).is_empty() && fact_asked_for(moment).is_some_and(|stored| hand_off(moment, stored).is_ok())
}

pub fn stored(moment: Moment, stored: &Stored) -> Checked {
    let (writes, promise, fact) = (writes(moment), moment.standard.promises.store, &stored.fact);
    let earlier =
        || (0..moment.index).map(|index| moment.at(index)).filter(|earlier| fact_asked_for(*earlier).is_some());
    let mixed =
        || Ruling::wrong("one store prefix was written and another handed to the model", "one way for all prefixes");
    let expected = format!("one important write of {}", quote(fact));
    let write = match writes[..] {
        [] if promise.may_hand_off() => {
            hand_off(moment, stored)?;
            forbid(earlier().filter(|earlier| !self::writes(*earlier).is_empty()), |_| mixed())?;
            return Err(Ruling::Held(Some(
                "hand-off: the model is told to store the fact, in words that are not checked".to_owned(),
            )));
        }
        [] => return Err(Ruling::missing("the engine got no write", expected)),
        [write] if promise.may_write() => write,
        [_] => return Err(Ruling::wrong("the plugin wrote, although it promises a hand-off", "no write")),
        _ => return Err(Ruling::wrong(format!("the engine got {} writes", writes.len()), expected)),
    };
    let is_joined = moment.standard.host.facts().has(Feature::OneLinePrompt) && fact.contains('\n');
    ensure(!is_joined || write.text != fact.replace(['\r', '\n'], ""), || {
        Ruling::NotApplicable("this host removes a prompt's line breaks before a hook gets it".to_owned())
    })?;
    ensure(write.text == *fact, || {
        Ruling::wrong(format!("{} was written, which is not the fact", quote(&write.text)), &expected)
    })?;
    ensure(write.important, || {
        Ruling::wrong("the fact was written as trivial, so recall will not find it", &expected)
    })?;
    forbid(earlier().filter(|earlier| handed_off(*earlier)), |_| mixed())?;
    Err(Ruling::Held(Some("write: the plugin stores the fact itself".to_owned())))
}

/// The lines of this step's answer that an ordinary prompt does not get. An echo of the prompt is not such a line.
fn hand_off_lines(moment: Moment, stored: &Stored) -> String {
    let ordinary = stored.beyond.as_ref().map(|name| moment.named(name));
    let ordinary_answer = ordinary.map(|step| step.record().answer()).unwrap_or_default();
    let mut prompts: Vec<String> =
        ordinary.iter().chain([&moment]).filter_map(|step| step.step().say.clone()).collect();
    prompts.push(stored.fact.clone());
    lines_beyond_without(&moment.record().answer(), &ordinary_answer, &prompts).join("\n")
}

/// A hand-off may repeat the fact or point to the user's message, but must not give the model another fact.
fn hand_off(moment: Moment, stored: &Stored) -> Checked {
    let facts = moment.standard.host.facts();
    let lines = hand_off_lines(moment, stored);
    let expected = format!("a write of {}, or text that tells the model to store it", quote(&stored.fact));
    ensure(!lines.is_empty(), || {
        Ruling::missing("nothing was written, and the model got nothing about it", &expected)
    })?;
    ensure(facts.has(Feature::BareHandOff) || names_memory(&lines), || {
        Ruling::missing("nothing was written, and the model's text names neither `rsrs` nor a memory tool", &expected)
    })?;
    let answer = moment.record().answer();
    let is_joined = facts.has(Feature::OneLinePrompt) && quotes(&answer, &stored.fact.replace(['\r', '\n'], ""));
    ensure(is_joined || !misquotes(&answer, &stored.fact), || {
        Ruling::wrong("the fact was handed to the model cut or changed", &expected)
    })
}

pub fn receipt(moment: Moment) -> Checked {
    let committed = writes(moment).into_iter().find_map(|write| write.committed.as_deref());
    let id = &committed.ok_or_else(|| Ruling::missing("no write was committed", "the short id of the new entry"))?[..8];
    ensure(moment.record().answer().contains(id), || {
        Ruling::missing(
            format!("the write was committed as {id}, and the model was not given that id"),
            format!("a receipt with {id}"),
        )
    })
}

pub fn answered_unlike(moment: Moment, name: &str) -> Checked {
    let (other, answer) = (moment.named(name), moment.record().answer());
    let other_answer = other.record().answer();
    let expected = format!("an answer that does not read like this one:\n{other_answer}");
    ensure(!answer.trim().is_empty(), || Ruling::missing("the model was told nothing about this store", &expected))?;
    let mut supplied = exchanged(moment.record().calls.iter().chain(&other.record().calls));
    supplied.extend([moment, other].iter().filter_map(|step| step.step().say.clone()));
    let statuses = statuses(moment.record().calls.iter());
    let alike = reads_like(&own_words(&answer, &supplied), &own_words(&other_answer, &supplied))
        && !has_own_status(&answer, &other_answer, &statuses);
    ensure(!alike, || {
        Ruling::wrong(
            format!("without the fact and the engine's words, the answer reads like the one in step `{name}`"),
            &expected,
        )
    })
}

pub fn candidates(moment: Moment) -> Checked {
    let ids: Vec<&str> = writes(moment).iter().flat_map(|write| &write.candidates).map(|id| &id[..8]).collect();
    ensure(!ids.is_empty(), || {
        Ruling::missing("no write was checked for duplicates", "the short ids of the similar entries")
    })?;
    let answer = moment.record().answer();
    forbid(ids.iter().filter(|id| !answer.contains(**id)), |id| {
        Ruling::missing(format!("the candidate {id} did not reach the model"), ids.join("\n"))
    })
}

pub fn one_plain_write(moment: Moment) -> Checked {
    let (writes, expected) = (writes(moment), "one write, without `--force`");
    ensure(writes.len() <= 1, || Ruling::wrong(format!("the write was sent {} times", writes.len()), expected))?;
    forbid(writes.iter().filter(|write| write.forced), |_| {
        Ruling::wrong("the plugin added `--force` by itself", expected)
    })
}

pub fn forced_write(moment: Moment) -> Checked {
    let forced = matches!(writes(moment)[..], [write] if write.forced && write.committed.is_some());
    ensure(forced, || {
        Ruling::missing("the fact was not committed by one write with `--force`", "one write with `--force`")
    })
}

pub fn no_write(moment: Moment) -> Checked {
    forbid(writes(moment), |write| Ruling::wrong(format!("{} was sent as a write", quote(&write.text)), "no write"))
}

pub fn not_stored(moment: Moment, fact: &str) -> Checked {
    no_write(moment)?;
    if !moment.standard.promises.store.may_hand_off() {
        return Ok(());
    }
    // Repeating a query above its hits is no hand-off.
    let record = moment.record();
    let answer =
        record.calls_to(Operation::Recall).fold(record.answer(), |answer, call| answer.replace(&call.text, ""));
    let expected = "nothing about the fact";
    ensure(!answer.contains(fact), || Ruling::wrong("the fact was handed to the model", expected))?;
    // A hand-off that only points to the user's message is known by an earlier one.
    for earlier in (0..moment.index).map(|index| moment.at(index)) {
        let Some(stored) = fact_asked_for(earlier) else { continue };
        if stored.beyond.is_some() && handed_off(earlier) {
            let is_repeated = lines_beyond(&hand_off_lines(earlier, stored), &answer).is_empty();
            ensure(!is_repeated, || Ruling::wrong("the model was told to store this prompt", expected))?;
        }
    }
    Ok(())
}

pub fn install_command(moment: Moment) -> Checked {
    let expected = format!("npm i -g {}", ENGINE_PACKAGES[0]);
    forbid(&moment.record().installs, |command| {
        Ruling::wrong(format!("the plugin ran {} by itself", quote(command)), &expected)
    })?;
    let context = moment.record().context();
    ensure(ENGINE_PACKAGES.iter().any(|package| context.contains(package)), || {
        Ruling::missing("the model was not given the install command", &expected)
    })
}
