//! The end of a turn: at most one reminder to save what is worth keeping.

use super::{Context, Handled};
use crate::event::Reply;

const REMINDER: &str = "Respire check: did this turn settle a decision, preference or fact that a later session will need, and that is not saved yet? If so, save it with `rsrs remember --importance important --title=\"TITLE\" --json -- \"FACT\"`, leaving out any credential. If not, just finish, without repeating your answer.";

/// Returns the reminder if one is due in this turn.
pub fn check(context: &Context<'_>, id: &str, continued: bool) -> Handled {
    let every = context.config.store_nudge_every;
    if continued {
        return Handled::silently("already-continued");
    }
    if every == 0 {
        return Handled::silently("reminder-off");
    }
    if context.engine().is_none() {
        return Handled::silently("no-engine");
    }
    context.session(id, |session| {
        if std::mem::replace(&mut session.turn_ended, true) {
            return Handled::silently("repeated");
        }
        session.turns = session.turns.wrapping_add(1);
        if session.turns.is_multiple_of(every) {
            Handled { reply: Reply::Continue(REMINDER.to_owned()), outcome: "reminded" }
        } else {
            Handled::silently("not-due")
        }
    })
}
