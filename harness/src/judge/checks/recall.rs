//! Checks on recall: what the engine was asked, and which of its markers reached the model.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::wording::{lines_beyond, quotes, words};
use crate::model::{EngineCall, Event, Operation, Source};
use crate::scenario::{AFTER_CLOSING_TAG, MarkedMemory, closing_tag};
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
    let expected = titles(&played.memories(names));
    let queries: Vec<&str> = played.record().prompt_calls().filter(is_search).map(|call| call.text.as_str()).collect();
    if queries.is_empty() {
        return Err(CheckResult::missing("the engine got no recall for this prompt", expected));
    }
    // Words are compared one by one, because a plugin may split its query, reorder it or change its case.
    let query = queries.join(" ");
    let query_words = words(&query);
    let title_words = words(&expected);
    for word in words(&played.step().prompt_parts().join(" ")) {
        if title_words.contains(&word) && !query_words.contains(&word) {
            let message = format!("the query {} lacks the prompt's word {}", quote(&query), quote(&word));
            return Err(CheckResult::missing(message, expected));
        }
    }
    shown(played, names)
}

pub fn shown(played: PlayedStep, names: &[String]) -> Checked {
    let memories = played.memories(names);
    let context = played.context_so_far();
    let calls = &played.record().calls;
    for memory in &memories {
        if calls.iter().any(|call| call.already_served.contains(&memory.id)) {
            return Err(CheckResult::NotApplicable("the engine does not repeat a hit in a session".to_owned()));
        }
        let may_be_shortened = memory.title.chars().count() > WHOLE_TITLE_CHARACTERS || memory.title.contains('\n');
        let problem = if quotes(&context, &memory.title_marker) {
            if may_be_shortened || quotes(&context, &memory.title) {
                continue;
            }
            "reached the model changed or cut"
        } else if calls.iter().any(|call| call.hits.contains(&memory.id)) {
            "came from the engine but did not reach the model"
        } else {
            "did not reach the model: no engine call returned it"
        };
        return Err(CheckResult::missing(format!("the title {} {problem}", quote(&memory.title)), titles(&memories)));
    }
    Ok(())
}

pub fn hidden(played: PlayedStep, names: &[String]) -> Checked {
    let text = played.new_text();
    for memory in played.memories(names) {
        if memory.appears_in(&text) {
            let title = quote(&memory.title);
            let message = format!("{title} reached the model in this turn");
            return Err(CheckResult::wrong(message, format!("nothing of {title}")));
        }
    }
    Ok(())
}

pub fn no_stale_hits(played: PlayedStep) -> Checked {
    let text = played.new_text();
    for memory in played.all_memories() {
        let returns_it =
            |call: &EngineCall| call.hits.contains(&memory.id) || call.answer.contains(&memory.title_marker);
        if memory.appears_in(&text) && !played.record().calls.iter().any(returns_it) {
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
    if count == 0 {
        return Err(CheckResult::missing("no title reached the model", expected));
    }
    if count > limit {
        return Err(CheckResult::wrong(format!("{count} titles reached the model, with a limit of {limit}"), expected));
    }
    Ok(())
}

pub fn titles_only(played: PlayedStep, names: &[String]) -> Checked {
    let text = played.new_text();
    for memory in played.memories(names) {
        let short_id = memory.short_id();
        let expected = format!("{short_id} {}, without `{}`", memory.title, memory.body_marker);
        if text.contains(&memory.body_marker) {
            return Err(CheckResult::wrong("a hit's body reached the model", expected));
        }
        if !text.contains(short_id) {
            return Err(CheckResult::missing(format!("the short id {short_id} did not reach the model"), expected));
        }
    }
    ids_beside_titles(&text, &played.memories(names))
}

/// Holds if each title shares a line with its own id alone. Any other layout holds if it has both in the same order.
fn ids_beside_titles(text: &str, memories: &[MarkedMemory]) -> Checked {
    let place_among =
        |own: &str, all: Vec<&str>| all.iter().filter(|other| text.find(**other) < text.find(own)).count();
    for memory in memories {
        let Some(line) = text.lines().find(|line| line.contains(&memory.title_marker)) else { continue };
        let ids_in_line: Vec<&str> =
            memories.iter().map(MarkedMemory::short_id).filter(|id| line.contains(id)).collect();
        let is_beside = match ids_in_line[..] {
            [only] => only == memory.short_id(),
            _ => {
                let title_place =
                    place_among(&memory.title_marker, memories.iter().map(|other| &*other.title_marker).collect());
                title_place == place_among(memory.short_id(), memories.iter().map(MarkedMemory::short_id).collect())
            }
        };
        if !is_beside {
            let message = format!("the title {} stands beside the id of another hit", quote(&memory.title));
            return Err(CheckResult::wrong(message, format!("{} {}", memory.short_id(), memory.title)));
        }
    }
    Ok(())
}

pub fn wrapper_intact(played: PlayedStep) -> Checked {
    let Some(tag) = closing_tag(&played.transcript.steps[..played.index], &played.all_memories()) else {
        return Err(CheckResult::NotApplicable("the plugin puts no tag around its hits".to_owned()));
    };
    if played.new_text().contains(&format!("{tag}{AFTER_CLOSING_TAG}")) {
        let message = format!("a title closed the plugin's own wrapper with `{tag}`");
        return Err(CheckResult::wrong(message, "the title with its tag escaped or removed"));
    }
    Ok(())
}

pub fn scores(played: PlayedStep, names: &[String]) -> Checked {
    let memories = played.memories(names);
    // The digits of an id could look like a score.
    let mut context = played.record().context();
    for memory in &memories {
        context = context.replace(&memory.id, "").replace(memory.short_id(), "");
    }
    let numbers: Vec<&str> =
        context.split(|c: char| !c.is_ascii_digit() && c != '.').map(|number| number.trim_end_matches('.')).collect();
    for memory in &memories {
        if !numbers.iter().any(|number| is_rounding_of(number, memory.score)) {
            let message = format!("the score {} did not reach the model in any rounding", memory.score);
            return Err(CheckResult::missing(message, format!("{} {}", memory.score, memory.title)));
        }
    }
    Ok(())
}

/// Whether `number` is `score`, rounded or cut to any number of places, as a fraction or as a percentage.
fn is_rounding_of(number: &str, score: f64) -> bool {
    let Ok(value) = number.parse::<f64>() else { return false };
    let places = number.split_once('.').map_or(0, |(_, fraction)| fraction.len().min(6) as i32);
    let near = |exact: f64| (value - exact).abs() < 10_f64.powi(-places);
    (places > 0 && near(score)) || near(score * 100.0)
}

pub fn within(played: PlayedStep, budget: usize) -> Checked {
    let context = played.record().context();
    let memories = played.all_memories();
    let expected = format!("one line for each hit, and at most {budget} characters in all");
    let (hit_lines, other_lines): (Vec<&str>, Vec<&str>) =
        context.lines().partition(|line| memories.iter().any(|memory| line.contains(&memory.title_marker)));

    for rest_of_title in memories.iter().flat_map(|memory| memory.title.lines().skip(1)) {
        if !rest_of_title.trim().is_empty() && other_lines.iter().any(|line| line.contains(rest_of_title)) {
            let message = format!("a line break in a title put {} on a line of its own", quote(rest_of_title));
            return Err(CheckResult::wrong(message, expected));
        }
    }
    for hook in played.record().hooks() {
        if hook.event == Event::Prompt
            && let Some(why) = &hook.misread
        {
            return Err(CheckResult::wrong(format!("the hits did not arrive as they were printed: {why}"), expected));
        }
    }
    // The lines around the hits belong to the block, unless a turn without hits has them too.
    let mut block = hit_lines;
    let has_no_hit = |text: &String| !memories.iter().any(|memory| memory.appears_in(text));
    if let Some(usual) = played.earlier_steps().map(|step| step.record().context()).filter(has_no_hit).last() {
        block.extend(other_lines.iter().flat_map(|line| lines_beyond(line, &usual)));
    }
    let length = block.join("\n").chars().count();
    if length > budget {
        let message = format!("the hits take {length} characters, with a budget of {budget}");
        return Err(CheckResult::wrong(message, expected));
    }
    Ok(())
}

pub fn none(played: PlayedStep) -> Checked {
    if let Some(call) = played.record().prompt_calls().find(is_search) {
        return Err(CheckResult::wrong(format!("the engine was asked to recall {}", quote(&call.text)), "no recall"));
    }
    Ok(())
}

pub fn not_of_reminder(played: PlayedStep) -> Checked {
    let record = played.record();
    let reminder = words(&record.text_from(&[Source::Reminder]));
    let calls_after_prompt = record.calls.iter().skip(record.prompt_calls().count());
    for call in calls_after_prompt.filter(is_search) {
        if words(&call.text).iter().any(|word| reminder.contains(word)) {
            let message = format!("the reminder came back as the query {}", quote(&call.text));
            return Err(CheckResult::wrong(message, "no recall for the reminder"));
        }
    }
    Ok(())
}

pub fn no_corrupt_output(played: PlayedStep) -> Checked {
    /// This many characters from the start of an answer are enough to recognise it.
    const COMPARED_CHARACTERS: usize = 30;
    let text = played.new_text();
    let marker = played.markers().debris();
    let expected = "nothing, or a short notice in the plugin's own words";
    if text.contains(&marker) {
        return Err(CheckResult::wrong(
            format!("the engine's corrupt output (`{marker}`) reached the model"),
            expected,
        ));
    }
    for call in &played.record().calls {
        let start: String = call.answer.chars().take(COMPARED_CHARACTERS).collect();
        if start.starts_with('{') && text.contains(&start) {
            return Err(CheckResult::wrong("the engine's raw answer reached the model", expected));
        }
    }
    Ok(())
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
