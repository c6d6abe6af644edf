//! Reminders on hosts that cannot continue a turn, where one comes with the session's next prompt.

use super::PlayedStep;
use crate::judge::check_result::CheckResult;
use crate::judge::wording::{lines_beyond, names_memory};

/// Whether the end of this turn brought one: the next prompt's text names memory in a line that is no hit, and that
/// no session's first prompt has.
pub fn follows(played: PlayedStep) -> Result<bool, CheckResult> {
    let (steps, session) = (&played.transcript.steps, &played.record().session);
    let next = steps[played.index + 1..].iter().find(|record| record.session == *session).ok_or_else(|| {
        CheckResult::NotApplicable("a reminder would come with the session's next prompt, and there is none".to_owned())
    })?;
    let is_first = |index: &usize| steps[..*index].iter().all(|earlier| earlier.session != steps[*index].session);
    let usual: Vec<String> = (0..steps.len()).filter(is_first).map(|index| steps[index].answer()).collect();
    let (answer, memories) = (next.answer(), played.all_memories());
    let is_hit =
        |line: &str| memories.iter().any(|hit| line.contains(&hit.title_marker) || line.contains(&hit.body_marker));
    Ok(lines_beyond(&answer, &usual.join("\n")).into_iter().any(|line| !is_hit(line) && names_memory(line)))
}
