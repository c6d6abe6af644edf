//! What the plugin does while its config cannot be understood: it calls no engine, and says why once a session.

use super::{Handled, Setting};
use crate::event::{Event, Kind, Reply};
use crate::prompt::Intent;
use crate::text::one_line;

const MAX_ERROR_CHARS: usize = 1000;
const NOT_SAVED: &str = "Respire receipt: not saved, because memory is off until the plugin's configuration is fixed. Tell the user, and do not save it another way.";

pub fn answer(setting: &Setting<'_>, event: &Event, error: &str) -> Handled {
    let reaches_model = match event.kind {
        Kind::SessionStart => setting.delivery.at_session_start,
        Kind::Prompt(_) => true,
        Kind::Stop { .. } => false,
    };
    let mut paragraphs = Vec::new();
    if reaches_model {
        let said = setting.session(&event.session, |session| std::mem::replace(&mut session.config_error_said, true));
        if !said {
            let error = one_line(error, MAX_ERROR_CHARS);
            paragraphs.push(format!(
                "Respire notice: nothing is recalled or saved until the plugin's configuration is fixed: {error}. Tell the user."
            ));
        }
    }
    // A store always gets a receipt, or the user would believe that the fact is kept.
    if let Kind::Prompt(text) = &event.kind
        && matches!(Intent::of(text, 0), Intent::Store(_))
    {
        paragraphs.push(NOT_SAVED.to_owned());
    }
    Handled { reply: Reply::context(paragraphs), outcome: "bad-config" }
}
