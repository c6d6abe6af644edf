//! The handling of a prompt that starts with a store prefix, such as `remember:`.
//!
//! The fact is written once and never retried. The receipt claims only what the engine confirmed.

use std::time::Duration;

use super::dispatch::{Context, PromptResult};
use super::notice::NO_RUNTIME;
use crate::engine::{Candidate, INSTALL_COMMAND, Unreachable, Written};
use crate::prompt::{holds_credential, title_of, without_parent};
use crate::text::one_line;

const STORE_BUDGET: Duration = Duration::from_secs(8);
/// The size limit of a fact. Linux allows 128 KiB in one argument, and cutting a fact could change its meaning.
const MAX_FACT_BYTES: usize = 120_000;
const QUOTE_CHARS: usize = 200;
const MAX_CANDIDATES: usize = 6;

/// Stores `fact` if that is allowed, and returns the receipt for the model.
pub fn fact(context: &Context<'_>, fact: &str) -> PromptResult {
    let (parent, fact) = without_parent(fact);
    save(context, fact, None, parent)
}

/// Does the same for a fact whose parent is known. Without a `title`, one is made from the fact.
pub fn save(context: &Context<'_>, fact: &str, title: Option<&str>, parent: Option<&str>) -> PromptResult {
    let (outcome, receipt) = if fact.is_empty() {
        ("empty-fact", "nothing followed the prefix. Ask the user what to keep.".to_owned())
    } else if fact.len() > MAX_FACT_BYTES {
        (
            "fact-too-long",
            format!(
                "not saved, because the text is over the limit of {MAX_FACT_BYTES} bytes. Offer to save a summary, or the text in parts."
            ),
        )
    } else if holds_credential(fact) || title.is_some_and(holds_credential) {
        let receipt =
            "not saved, because the text seems to hold a credential. Tell the user, and do not save it another way.";
        ("credential", receipt.to_owned())
    } else {
        let force = context.config.store_force && !context.config.hand_off;
        match context.engine() {
            Ok(engine) if engine.runs_veto_hooks() && !context.config.hand_off => {
                let title = title_of(title.unwrap_or(fact));
                let written = engine.remember(fact, &title, parent, force, context.deadline(STORE_BUDGET));
                receipt(written, force, context.delivery.has_shell)
            }
            Ok(engine) if context.refuses_saves(&engine) => (
                "refused",
                "not saved, because memory is switched off, read-only or locked. Tell the user, and do not save it another way."
                    .to_owned(),
            ),
            Ok(_) => return ("handed-off", Some(hand_off(force))),
            Err(Unreachable::RuntimeNotDownloaded) => ("no-runtime", format!("not saved, because {NO_RUNTIME}")),
            Err(Unreachable::Missing) => (
                "no-engine",
                format!(
                    "not saved, because the engine is not installed. Tell the user that `{INSTALL_COMMAND}` installs it; do not run that unasked."
                ),
            ),
        }
    };
    (outcome, Some(format!("Respire receipt: {receipt}")))
}

/// Returns the text that asks the model to save the fact. It is used when the plugin must not write the fact itself.
fn hand_off(force: bool) -> String {
    let force = if force { " --force" } else { "" };
    format!(
        "Respire request: the user's message asks to save the text after its prefix, and nothing is saved yet. Save that text unchanged with the `memory_remember` tool or `rsrs remember \"FACT\" --title \"TITLE\" --importance important --parent ID --json{force}`, where ID is a related memory that you have read. Call it saved only if the answer holds its id. If you can use neither, tell the user that it was not saved."
    )
}

/// Returns the outcome for the log and the receipt for the result of a write.
fn receipt(written: Written, forced: bool, has_shell: bool) -> (&'static str, String) {
    let [show, save_with_parent, search] = if has_shell {
        ["`rsrs show ID --json`", "`rsrs remember` and `--parent ID`", "in `rsrs list --limit 5 --json`"]
    } else {
        ["`respire_show`", "`respire_remember` and a `parent`", "with `respire_recall`"]
    };
    match written {
        Written::Stored { short_id, warning } => {
            let forced = if forced {
                " The duplicate check was skipped, as configured, so a similar memory may exist."
            } else {
                ""
            };
            let warning =
                warning.map(|text| format!(" The engine added a warning{}.", quote(&text))).unwrap_or_default();
            ("stored", format!("saved as {short_id}.{forced}{warning} Tell the user, and do not save it again."))
        }
        Written::Similar(candidates) => {
            let line = |Candidate { short_id, description }: &Candidate| {
                format!("\n- {short_id} {}", one_line(description, QUOTE_CHARS))
            };
            let lines: String = candidates.iter().take(MAX_CANDIDATES).map(line).collect();
            (
                "similar",
                format!(
                    "not saved yet, because similar memories exist. Read them with {show}. If one already says this, tell the user that it is known. If not, save the text with {save_with_parent}, which keeps both. Do not merge or overwrite them: that deletes what they say.{lines}"
                ),
            )
        }
        Written::Postponed(reason) => (
            "held",
            format!(
                "not saved, because the engine is holding writes back{}. Tell the user that it must be sent again later.",
                quote(&reason)
            ),
        ),
        Written::SwitchedOff => {
            ("switched-off", "not saved, because memory is switched off in the engine. Tell the user.".to_owned())
        }
        Written::Refused(error) => {
            ("refused", format!("not saved. The write was refused{}. Tell the user.", quote(&error)))
        }
        Written::Unknown => (
            "unknown",
            format!(
                "no confirmation came, so this may or may not have been saved. Look for it {search} before claiming either or trying again."
            ),
        ),
    }
}

fn quote(engine_text: &str) -> String {
    if engine_text.is_empty() { String::new() } else { format!(" ({})", one_line(engine_text, QUOTE_CHARS)) }
}
