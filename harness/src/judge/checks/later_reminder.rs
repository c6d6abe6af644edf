//! Reminders on hosts that cannot continue a turn, where one comes with the session's next prompt.

use super::Moment;
use crate::judge::ruling::Ruling;
use crate::judge::wording::{lines_beyond, names_memory};

/// Whether the end of this turn brought one: the next prompt's text names memory in a line that is no hit, and that
/// no session's first prompt has.
pub fn follows(moment: Moment) -> Result<bool, Ruling> {
    let (steps, session) = (&moment.transcript.steps, &moment.record().session);
    let next = steps[moment.index + 1..].iter().find(|record| record.session == *session).ok_or_else(|| {
        Ruling::NotApplicable("a reminder would come with the session's next prompt, and there is none".to_owned())
    })?;
    let is_first = |index: &usize| steps[..*index].iter().all(|earlier| earlier.session != steps[*index].session);
    let usual: Vec<String> = (0..steps.len()).filter(is_first).map(|index| steps[index].answer()).collect();
    let (answer, memories) = (next.answer(), moment.all_memories());
    let is_hit =
        |line: &str| memories.iter().any(|hit| line.contains(&hit.title_marker) || line.contains(&hit.body_marker));
    Ok(lines_beyond(&answer, &usual.join("\n")).into_iter().any(|line| !is_hit(line) && names_memory(line)))
}
