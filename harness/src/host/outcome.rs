//! The result of one hook, as its host understands the output.

use super::HookText;

/// What the host does because of a hook's output.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Effect {
    #[default]
    Nothing,
    /// Gives this text to the model.
    Context(String),
    /// Blocks the prompt, denies the tool call or continues the turn, depending on the event. The text is the reason.
    Block(String),
    EndTurn,
    /// Ends the turn, and shows the user this text in place of the model's reply. It stays in the conversation.
    Answer(String),
}

/// The effect of one hook, with details of how the host treated the output.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    pub effect: Effect,
    /// The explanation, if the host rejected or shortened the output.
    pub misread: Option<String>,
    /// The text as the model gets it, if the host has a special wrapper for this kind of output.
    pub framed: Option<String>,
    /// Context that the model gets in addition to a denial.
    pub beside: Option<String>,
    /// The texts that the model gets in addition to the effect, on a host where one hook can give several.
    pub texts: Vec<HookText>,
}

impl Outcome {
    pub const NOTHING: Self =
        Self { effect: Effect::Nothing, misread: None, framed: None, beside: None, texts: Vec::new() };

    pub fn context(text: impl Into<String>) -> Self {
        let text = text.into();
        if text.is_empty() { Self::NOTHING } else { Effect::Context(text).into() }
    }

    pub fn block(reason: impl Into<String>) -> Self {
        Effect::Block(reason.into()).into()
    }

    /// Returns the outcome for output that the host ignores completely.
    pub fn ignored(why: impl std::fmt::Display) -> Self {
        Self { misread: Some(format!("the host ignores the whole output: {why}")), ..Self::NOTHING }
    }

    /// Cuts the text to `limit` UTF-16 units, which is how JavaScript hosts count characters.
    pub fn cut_at(mut self, limit: usize) -> Self {
        if let Effect::Context(text) | Effect::Block(text) = &mut self.effect {
            let units: Vec<u16> = text.encode_utf16().collect();
            if units.len() > limit {
                *text = String::from_utf16_lossy(&units[..limit]);
                self.misread = Some(format!("the host cuts the context after {limit} characters"));
            }
        }
        self
    }
}

impl From<Effect> for Outcome {
    fn from(effect: Effect) -> Self {
        Self { effect, ..Self::NOTHING }
    }
}
