//! The plugin's message in a situation, and its comparison with the approved one.
//!
//! A message must be the same at any seed and on any machine. So all that the plugin did not choose is replaced.

use std::sync::LazyLock;

use regress::Regex;

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::unobserved::hooks_are_hidden;
use crate::model::{Event, MESSAGES_FILE, Source};
use crate::scenario::{Situation, TurnPart};
use crate::text::changed_lines;

/// The patterns of text that changes between runs, each with its placeholder.
static CHANGING: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
    let patterns = [
        (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<id>"),
        (r"\d{4}[-/年]\d\d?[-/月]\d\d?日?([T ]?\d\d?:\d\d(:\d\d)?(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?", "<time>"),
        (r"(?<![\d:])\d\d?:\d\d(:\d\d)?(?![\d:])|\b1\d{9}(\d{3})?\b", "<time>"),
        (r"(?<![0-9A-Za-z])(?=[a-f]*\d)[0-9a-f]{8,64}(?![0-9A-Za-z])", "<id>"),
        (r"\b\d+(\.\d+)? ?(ms\b|毫秒)|\b\d+\.\d+ ?(s\b|秒)", "<duration>"),
        (r"(127\.0\.0\.1|localhost):\d+", "<address>"),
    ];
    patterns.map(|(pattern, placeholder)| (Regex::new(pattern).expect("the pattern is valid"), placeholder))
});

/// Returns what the plugin told the model in one part of this step, with placeholders.
pub fn message(played: PlayedStep, part: TurnPart) -> String {
    let sources: &[Source] = match part {
        TurnPart::Prompt => &[Source::Manifest, Source::Start, Source::Prompt, Source::Late],
        TurnPart::Tool => &[Source::Tool],
        TurnPart::End => &[Source::Reminder],
    };
    let mut text = played.record().text_from(sources);
    // A reviewer needs to see a receipt beside the truth.
    for memory in &played.record().library.added {
        let kind = if memory.important { "memory" } else { "diary line" };
        text.push_str(&format!("\n[the engine now holds a new {kind} with the title: {}]", memory.title));
    }
    let mut supplied =
        vec![(played.transcript.sandbox.clone(), "<folder>"), (played.markers().debris(), "<corrupt output>")];
    for memory in played.all_memories() {
        supplied.extend([(memory.title, "<title>"), (memory.body, "<body>")]);
        supplied.extend([(memory.title_marker, "<title>"), (memory.body_marker, "<body>")]);
    }
    // The engine's ids come from the seed, and a short one may happen to have no digit.
    for memory in played.transcript.steps.iter().flat_map(|record| &record.library.added) {
        supplied.extend([(memory.id.clone(), "<id>"), (memory.id.chars().take(8).collect(), "<id>")]);
    }
    for memory in played.all_memories() {
        supplied.extend([(memory.id.clone(), "<id>"), (memory.short_id().to_owned(), "<id>")]);
    }
    let prompt = played.step().say.clone().unwrap_or_default();
    match prompt.split_once([':', '：']) {
        Some((_, fact)) => supplied.push((fact.trim().to_owned(), "<fact>")),
        // A prompt of a few letters would be found inside the plugin's own words.
        None if prompt.len() < 8 => {}
        None => supplied.push((prompt, "<prompt>")),
    }
    supplied.extend(
        played
            .criteria
            .plugin
            .version
            .clone()
            .filter(|version| version.len() > 4)
            .map(|version| (version, "<version>")),
    );
    for (value, placeholder) in supplied.iter().filter(|(value, _)| !value.is_empty()) {
        text = text.replace(value, placeholder);
    }
    for (pattern, placeholder) in CHANGING.iter() {
        text = pattern.replace_all(&text, placeholder);
    }
    text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

pub fn approved(played: PlayedStep, situation: &Situation) -> Checked {
    let name = &situation.situation;
    let Some(approved) = played.criteria.approved.iter().find(|approved| approved.situation == *name) else {
        return Err(CheckResult::NotApplicable(format!("`{MESSAGES_FILE}` has no entry for this situation")));
    };
    let text = message(played, situation.at);
    let is_unchanged = approved.text.trim().lines().map(str::trim_end).eq(text.lines());
    // Even a message that varies must not disappear.
    if is_unchanged || (approved.varies && !text.is_empty()) {
        return Ok(());
    }
    if hooks_are_hidden(played.record()) {
        let why = "a real host joins and orders the texts of hooks in its own way";
        return Err(CheckResult::NotApplicable(why.to_owned()));
    }
    let event = match situation.at {
        TurnPart::Prompt => Event::Prompt,
        TurnPart::Tool => Event::Tool,
        TurnPart::End => Event::Stop,
    };
    let message =
        format!("the message for \"{name}\" has changed\n{}", changed_lines(&approved.text, &text).join("\n"));
    Err(CheckResult::wrong(message, approved.text.trim()).on(event))
}
