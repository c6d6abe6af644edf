//! What a host makes of one hook's output.

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Effect {
    #[default]
    Nothing,
    Context(String),
    /// Blocks the prompt, denies the tool or continues the turn, by the event.
    Block(String),
    EndTurn,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    pub effect: Effect,
    /// Set when the host rejected or cut the output.
    pub misread: Option<String>,
    /// Set when the host wraps this kind of output in a way of its own.
    pub framed: Option<String>,
    /// Context that the model gets beside a denial.
    pub beside: Option<String>,
}

impl Outcome {
    pub const NOTHING: Self = Self { effect: Effect::Nothing, misread: None, framed: None, beside: None };

    pub fn context(text: impl Into<String>) -> Self {
        let text = text.into();
        if text.is_empty() { Self::NOTHING } else { Effect::Context(text).into() }
    }

    pub fn block(reason: impl Into<String>) -> Self {
        Effect::Block(reason.into()).into()
    }

    pub fn void(why: impl std::fmt::Display) -> Self {
        Self { misread: Some(format!("the host voids the whole output: {why}")), ..Self::NOTHING }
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
