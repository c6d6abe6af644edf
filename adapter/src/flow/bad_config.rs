//! The reply to any event while the config is invalid. The engine is not called, and the model is told the reason once
//! in each session.

use super::{Context, Handled};
use crate::event::{Call, Event, Kind, Reply};
use crate::prompt::Intent;
use crate::text::one_line;

const MAX_ERROR_CHARS: usize = 1000;
const NOT_SAVED: &str = "Respire receipt: not saved, because memory is off until the plugin's configuration is fixed. Tell the user, and do not save it another way.";

pub fn answer(context: &Context<'_>, event: &Event, error: &str) -> Handled {
    let reaches_model = match event.kind {
        Kind::SessionStart { is_heard } => is_heard,
        Kind::Prompt(_) => true,
        Kind::Command(_) | Kind::Call(_) | Kind::Stop { .. } => false,
    };
    let mut paragraphs = Vec::new();
    if reaches_model {
        let already_said =
            context.session(&event.session, |session| std::mem::replace(&mut session.config_error_said, true));
        if !already_said {
            let error = one_line(error, MAX_ERROR_CHARS);
            paragraphs.push(format!(
                "Respire notice: nothing is recalled or saved until the plugin's configuration is fixed: {error}. Tell the user."
            ));
        }
    }
    // A request to store always gets a receipt. Otherwise the user would believe that the fact was saved.
    let asks_to_store = match &event.kind {
        Kind::Prompt(text) => matches!(Intent::of(text, 0), Intent::Store(_)),
        kind => matches!(kind, Kind::Call(Call::Remember { .. })),
    };
    if asks_to_store {
        paragraphs.push(NOT_SAVED.to_owned());
    }
    Handled { reply: Reply::context(paragraphs), outcome: "bad-config" }
}
