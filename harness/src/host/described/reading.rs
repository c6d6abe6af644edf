//! A script's answer to `read`: what the host does with the output of a hook.

use serde::Deserialize;

use super::host::DescribedHost;
use crate::host::{Effect, Outcome, Unknowns};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with keys such as `context` or `block`")]
pub struct Reading {
    context: Option<Context>,
    /// The reason with which the hook blocks the prompt, denies the tool or continues the turn.
    block: Option<String>,
    /// The text with which the hook answers the user in place of the model.
    answer: Option<String>,
    end_turn: bool,
    /// Why the host does not use what the hook printed.
    ignored: Option<String>,
    /// Whether the hook has failed. If this is left out, any exit code but 0 is a failure, except with a reason to block.
    failed: Option<bool>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "`context` is a string, or a list of objects with `text` and optionally `framed`, `label` and `lasts`"
)]
enum Context {
    Plain(String),
    Pieces(Vec<Piece>),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Piece {
    text: String,
    framed: Option<String>,
    label: Option<String>,
    #[serde(default)]
    lasts: Lasts,
}

/// How long the model keeps a text.
#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Lasts {
    #[default]
    Session,
    Prompt,
    Unknown,
}

/// One of the texts that a hook gives the model.
#[derive(Debug, Clone, PartialEq)]
pub struct HookText {
    pub text: String,
    /// The text with what the host puts around it.
    pub framed: String,
    /// The script's own word for this kind of text. It comes back in the history.
    pub label: Option<String>,
    /// Whether the model has lost the text at the next prompt.
    pub is_fleeting: bool,
}

impl Reading {
    /// Whether the hook has used its exit code on purpose.
    pub fn accepts_exit_code(&self) -> bool {
        let has_reason = self.block.as_ref().is_some_and(|reason| !reason.trim().is_empty());
        self.failed.map_or(has_reason, |failed| !failed)
    }

    pub fn into_outcome(self, host: &DescribedHost, unknowns: &Unknowns) -> Outcome {
        let pieces = match self.context {
            Some(Context::Plain(text)) => vec![Piece { text, ..Piece::default() }],
            Some(Context::Pieces(pieces)) => pieces,
            None => Vec::new(),
        };
        let mut texts = Vec::new();
        for Piece { text, framed, label, lasts } in pieces.into_iter().filter(|piece| !piece.text.trim().is_empty()) {
            let is_fleeting = match lasts {
                Lasts::Unknown => unknowns.assumes_worst(&host.how_long_text_lasts()),
                known => known == Lasts::Prompt,
            };
            texts.push(HookText { framed: framed.unwrap_or(text.clone()), text, label, is_fleeting });
        }
        let effect = match (self.answer, self.block) {
            (Some(answer), _) if !answer.trim().is_empty() => Effect::Answer(answer),
            (Some(_), _) => Effect::EndTurn,
            _ if self.end_turn => Effect::EndTurn,
            (None, Some(reason)) => Effect::Block(reason),
            (None, None) => Effect::Nothing,
        };
        Outcome { effect, texts, misread: self.ignored, ..Outcome::NOTHING }
    }
}
