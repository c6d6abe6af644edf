//! The end of a turn: at most one reminder to save what is worth keeping.

use super::{Context, Handled};
use crate::event::Reply;

const REMINDER: &str = "Respire check: did this turn settle a decision, preference or fact that a later session will need, and that is not saved yet? If so, save it with `rsrs remember \"FACT\" --title \"TITLE\" --importance important --parent ID --json`, where ID is a related memory that you have read, leaving out any credential. If not, just finish, without repeating your answer.";

/// Returns the reminder if one is due in this turn.
pub fn check(context: &Context<'_>, id: &str, continued: bool) -> Handled {
    let every = context.config.store_nudge_every;
    if continued {
        return Handled::silently("already-continued");
    }
    if every == 0 {
        return Handled::silently("reminder-off");
    }
    let Ok(engine) = context.engine() else {
        return Handled::silently("no-engine");
    };
    let not_due = context.session(id, |session| {
        if std::mem::replace(&mut session.turn_ended, true) {
            return Some("repeated");
        }
        session.turns = session.turns.wrapping_add(1);
        if session.turns.is_multiple_of(every) { None } else { Some("not-due") }
    });
    if let Some(outcome) = not_due {
        return Handled::silently(outcome);
    }
    // The engine is asked now, because the user can switch it off during a session.
    if context.refuses_saves(&engine) {
        return Handled::silently("cannot-save");
    }
    Handled { reply: Reply::Continue(REMINDER.to_owned()), outcome: "reminded" }
}
