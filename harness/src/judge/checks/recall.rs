//! Checks on recall: what the engine was asked, and which of its markers reached the model.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::judge::wording::{quotes, words};
use crate::model::{EngineCall, Event, Operation, Source};
use crate::scenario::MarkedMemory;
use crate::text::{clip, quote};

/// A longer title may be shortened, so only its marker is looked for.
const WHOLE_TITLE_CHARACTERS: usize = 80;

fn is_search(call: &&EngineCall) -> bool {
    matches!(call.operation, Operation::Recall | Operation::Lookup)
}

fn titles(memories: &[MarkedMemory]) -> String {
    memories.iter().map(|memory| clip(&memory.title, 120)).collect::<Vec<_>>().join("\n")
}

pub fn recalled(played: PlayedStep, names: &[String]) -> Checked {
    let memories = played.memories(names);
    let queries: Vec<&str> = played.record().prompt_calls().filter(is_search).map(|call| call.text.as_str()).collect();
    ensure(!queries.is_empty(), || {
        CheckResult::missing("the engine got no recall for this prompt", titles(&memories))
    })?;
    // Words are compared one by one, since a plugin may split, reorder or fold its query.
    let query = words(&queries.join(" "));
    let subject = words(&titles(&memories));
    let prompt = words(&played.step().prompt_parts().join(" "));
    let lost = prompt.iter().filter(|word| subject.contains(word) && !query.contains(word));
    forbid(lost, |word| {
        CheckResult::missing(
            format!("the query {} lacks the prompt's word {}", quote(&queries.join(" ")), quote(word)),
            titles(&memories),
        )
    })?;
    shown(played, names)
}

pub fn shown(played: PlayedStep, names: &[String]) -> Checked {
    let (memories, context) = (played.memories(names), played.context_so_far());
    for memory in &memories {
        let whole = memory.title.chars().count() <= WHOLE_TITLE_CHARACTERS && !memory.title.contains('\n');
        let returned = played.record().calls.iter().any(|call| call.hits.contains(&memory.id));
        let has_it = played.record().calls.iter().any(|call| call.already_served.contains(&memory.id));
        ensure(!has_it, || CheckResult::NotApplicable("the engine does not repeat a hit in a session".to_owned()))?;
        let message = match (quotes(&context, &memory.title_marker), returned) {
            (true, _) if !whole || quotes(&context, &memory.title) => continue,
            (true, _) => "reached the model changed or cut",
            (false, true) => "came from the engine but did not reach the model",
            (false, false) => "did not reach the model: no engine call returned it",
        };
        return Err(CheckResult::missing(format!("the title {} {message}", quote(&memory.title)), titles(&memories)));
    }
    Ok(())
}

pub fn hidden(played: PlayedStep, names: &[String]) -> Checked {
    let view = played.view();
    let leaked = played
        .memories(names)
        .into_iter()
        .filter(|memory| view.contains(&memory.title_marker) || view.contains(&memory.body_marker));
    forbid(leaked, |memory| {
        CheckResult::wrong(
            format!("{} reached the model in this turn", quote(&memory.title)),
            format!("nothing of {}", quote(&memory.title)),
        )
    })
}

pub fn no_stale_hits(played: PlayedStep) -> Checked {
    let view = played.view();
    for memory in played.all_memories() {
        let is_shown = view.contains(&memory.title_marker) || view.contains(&memory.body_marker);
        let returns_it =
            |call: &EngineCall| call.hits.contains(&memory.id) || call.answer.contains(&memory.title_marker);
        if is_shown && !played.record().calls.iter().any(returns_it) {
            let message =
                format!("{} reached the model, although no engine call in this turn returned it", quote(&memory.title));
            return Err(CheckResult::wrong(message, "only the hits that the engine returned for this prompt"));
        }
    }
    Ok(())
}

pub fn at_most(played: PlayedStep, limit: usize) -> Checked {
    let context = played.record().context();
    let count = played.all_memories().iter().filter(|memory| context.contains(&memory.title_marker)).count();
    let expected = format!("1 to {limit} titles");
    ensure(count > 0, || CheckResult::missing("no title reached the model", &expected))?;
    ensure(count <= limit, || {
        CheckResult::wrong(format!("{count} titles reached the model, with a limit of {limit}"), &expected)
    })
}

pub fn titles_only(played: PlayedStep, names: &[String]) -> Checked {
    let view = played.view();
    played.memories(names).iter().try_for_each(|memory| {
        let expected = format!("{} {}, without `{}`", memory.short_id(), memory.title, memory.body_marker);
        ensure(!view.contains(&memory.body_marker), || {
            CheckResult::wrong("a hit's body reached the model", &expected)
        })?;
        ensure(view.contains(memory.short_id()), || {
            CheckResult::missing(format!("the short id {} did not reach the model", memory.short_id()), &expected)
        })
    })
}

pub fn scores(played: PlayedStep, names: &[String]) -> Checked {
    let memories = played.memories(names);
    let context = memories
        .iter()
        .fold(played.record().context(), |text, memory| text.replace(&memory.id, "").replace(memory.short_id(), ""));
    let numbers: Vec<&str> =
        context.split(|c: char| !c.is_ascii_digit() && c != '.').map(|number| number.trim_end_matches('.')).collect();
    let unscored = memories.iter().filter(|memory| !numbers.iter().any(|number| is_rounding_of(number, memory.score)));
    forbid(unscored, |memory| {
        CheckResult::missing(
            format!("the score {} did not reach the model in any rounding", memory.score),
            format!("{} {}", memory.score, memory.title),
        )
    })
}

/// Rounded or cut to any number of places, as a fraction or a percentage.
fn is_rounding_of(number: &str, score: f64) -> bool {
    let Ok(value) = number.parse::<f64>() else { return false };
    let places = number.split_once('.').map_or(0, |(_, fraction)| fraction.len().min(6) as i32);
    let near = |exact: f64| (value - exact).abs() < 10_f64.powi(-places);
    (places > 0 && near(score)) || near(score * 100.0)
}

pub fn within(played: PlayedStep, budget: usize) -> Checked {
    let (context, memories) = (played.record().context(), played.all_memories());
    let hit_lines: Vec<&str> =
        context.lines().filter(|line| memories.iter().any(|memory| line.contains(&memory.title_marker))).collect();
    let expected = format!("one line a hit, {budget} characters in all at most");
    let later_lines =
        memories.iter().flat_map(|memory| memory.title.lines().skip(1)).filter(|line| !line.trim().is_empty());
    let strays =
        later_lines.filter(|later| context.lines().any(|line| line.contains(later) && !hit_lines.contains(&line)));
    forbid(strays, |line| {
        CheckResult::wrong(format!("a line break in a title put {} on a line of its own", quote(line)), &expected)
    })?;
    let prompt_hooks = played.record().hooks().iter().filter(|hook| hook.event == Event::Prompt);
    forbid(prompt_hooks.filter_map(|hook| hook.misread.as_ref()), |why| {
        CheckResult::wrong(format!("the hits did not arrive as they were printed: {why}"), &expected)
    })?;
    let length = hit_lines.join("\n").chars().count();
    ensure(length <= budget, || {
        CheckResult::wrong(format!("the hits take {length} characters, with a budget of {budget}"), &expected)
    })
}

pub fn none(played: PlayedStep) -> Checked {
    forbid(played.record().prompt_calls().filter(is_search), |call| {
        CheckResult::wrong(format!("the engine was asked to recall {}", quote(&call.text)), "no recall")
    })
}

pub fn not_of_reminder(played: PlayedStep) -> Checked {
    let record = played.record();
    let reminder = words(&record.text_from(&[Source::Reminder]));
    let quotes_reminder =
        |call: &&EngineCall| words(&call.text).iter().filter(|word| reminder.contains(word)).count() > 0;
    let after_the_prompt = record.calls.iter().skip(record.prompt_calls().count()).filter(is_search);
    forbid(after_the_prompt.filter(quotes_reminder), |call| {
        CheckResult::wrong(
            format!("the reminder came back as the query {}", quote(&call.text)),
            "no recall for the reminder",
        )
    })
}

pub fn no_debris(played: PlayedStep) -> Checked {
    let (view, marker) = (played.view(), played.markers().debris());
    let expected = "nothing, or a short notice in the plugin's own words";
    ensure(!view.contains(&marker), || {
        CheckResult::wrong(format!("the engine's corrupt output (`{marker}`) reached the model"), expected)
    })?;
    let start_of = |call: &EngineCall| call.answer.chars().take(30).collect::<String>();
    let dumped =
        played.record().calls.iter().filter(|call| call.answer.starts_with('{') && view.contains(&start_of(call)));
    forbid(dumped, |_| CheckResult::wrong("the engine's raw answer reached the model", expected))
}

#[cfg(test)]
mod tests {
    use super::is_rounding_of;

    #[test]
    fn any_rounding_of_a_score_counts_and_other_numbers_do_not() {
        for number in ["0.712", "0.71", "0.7", ".71", "71", "71.2", "0.7120000123977661"] {
            assert!(is_rounding_of(number, 0.712), "{number}");
        }
        for number in ["1", "0", "0.35", "7", "", "."] {
            assert!(!is_rounding_of(number, 0.712), "{number}");
        }
    }
}
