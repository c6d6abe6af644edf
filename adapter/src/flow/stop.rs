//! The end of a turn: at most one reminder to save what is worth keeping.

use super::{Handled, Setting};
use crate::event::Reply;

const REMINDER: &str = "Respire check: did this turn settle a decision, preference or fact that a later session will need, and that is not saved yet? If so, save it with `rsrs remember --importance important --title=\"TITLE\" --json -- \"FACT\"`, leaving out any credential. If not, just finish, without repeating your answer.";

pub fn check(setting: &Setting<'_>, id: &str, continued: bool) -> Handled {
    let every = setting.config.store_nudge_every;
    if continued {
        return Handled::silently("already-continued");
    }
    if every == 0 {
        return Handled::silently("reminder-off");
    }
    if setting.engine().is_none() {
        return Handled::silently("no-engine");
    }
    setting.session(id, |session| {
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
