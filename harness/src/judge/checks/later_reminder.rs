//! Reminders on hosts that cannot continue a turn. There, the reminder comes with the session's next prompt.

use super::PlayedStep;
use crate::judge::check_result::CheckResult;
use crate::judge::wording::{lines_beyond, names_memory};
use crate::model::StepRecord;

/// Whether a reminder follows this turn.
///
/// A reminder is a line in the next prompt's text that names `rsrs` or a memory tool. Hits do not count, and neither do
/// lines that the first prompt of a session gets too.
pub fn follows(played: PlayedStep) -> Result<bool, CheckResult> {
    let steps = &played.transcript.steps;
    let session = &played.record().session;
    let Some(next) = steps[played.index + 1..].iter().find(|record| record.session == *session) else {
        let why = "a reminder would come with the session's next prompt, and there is none";
        return Err(CheckResult::NotApplicable(why.to_owned()));
    };
    let answer = next.answer();
    let memories = played.all_memories();
    for line in lines_beyond(&answer, &answers_to_first_prompts(steps)) {
        let is_hit = memories.iter().any(|memory| memory.appears_in(line));
        if !is_hit && names_memory(line) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn answers_to_first_prompts(steps: &[StepRecord]) -> String {
    let mut answers = Vec::new();
    for (index, record) in steps.iter().enumerate() {
        if steps[..index].iter().all(|earlier| earlier.session != record.session) {
            answers.push(record.answer());
        }
    }
    answers.join("\n")
}
