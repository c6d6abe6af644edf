//! What the model sees in one session. It is worked out from the text that is new in the requests of each turn.

use std::collections::HashMap;

use super::{LiveHost, ModelRequest, Piece};
use crate::model::{Delivery, Observed, Seen, Source};
use crate::scenario::Prompt;
use crate::text::clip;

/// The place in a turn where a piece first appears.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    BeforePrompt,
    /// The piece that holds the user's first text part.
    Prompt,
    AfterPrompt,
    /// The piece is in the request that follows the tool call. Denials are handled separately.
    AfterTool,
    /// The piece is in a request that continues the turn.
    AfterReply,
}

/// The text that the model has seen so far in a session.
#[derive(Debug, Default, Clone)]
pub struct ModelView {
    /// The pieces of the latest request.
    known: Vec<Piece>,
    /// The plugin's standing texts that have not appeared in a request yet.
    pub standing: Vec<String>,
}

/// Returns a record that the model saw `text`, as part of the message `framed`.
pub fn seen(source: Source, text: &str, framed: &str) -> Seen {
    Seen { source, text: text.to_owned(), framed: framed.to_owned() }
}

impl ModelView {
    /// Returns what the requests of one turn show. `refusal` is the host's reason if it refused the prompt.
    pub fn observe_turn(
        &mut self,
        host: &dyn LiveHost,
        prompt: &Prompt,
        requests: &[ModelRequest],
        refusal: Option<String>,
    ) -> Observed {
        let Some(first) = requests.first() else {
            let why = refusal.unwrap_or_else(|| "the host ended the turn without asking the model".to_owned());
            return Observed { prompt: Some(Delivery::Blocked(why)), ..Observed::default() };
        };
        let mut observed =
            Observed { prompt: Some(Delivery::Delivered), model_asked_ms: Some(first.at_ms), ..Observed::default() };
        let was_sent = |text: &mut String| {
            first.tools.contains(text.trim()) || first.pieces.iter().any(|piece| piece.text.contains(text.trim()))
        };
        let standing = self.standing.extract_if(.., was_sent);
        observed.seen.extend(standing.map(|text| seen(Source::Manifest, &text, &clip(&text, 400))));

        let new_pieces = self.take_new(first);
        let user_text = prompt.parts.first().map_or("", |text| text.trim());
        // A host may add messages after the prompt, and their text may hold a short prompt by chance.
        let is_prompt = |piece: &Piece| piece.role == "user" && piece.text.trim() == user_text;
        let holds_prompt = |piece: &Piece| piece.role == "user" && piece.text.contains(user_text);
        let position = new_pieces.iter().rposition(is_prompt).or(new_pieces.iter().rposition(holds_prompt));
        for (index, piece) in new_pieces.iter().enumerate().skip(host.preamble_length(&new_pieces)) {
            let place = match index.cmp(&position.unwrap_or(usize::MAX)) {
                std::cmp::Ordering::Less => Place::BeforePrompt,
                std::cmp::Ordering::Equal => Place::Prompt,
                std::cmp::Ordering::Greater => Place::AfterPrompt,
            };
            observed.seen.extend(host.plugin_text(piece, place));
        }
        // Texts are listed in the order in which the hooks ran, even if the host puts a start hook's text last.
        observed.seen.sort_by_key(|seen| !matches!(seen.source, Source::Manifest | Source::Start));
        if first.called_tool {
            observed.tool = Some(Delivery::Blocked("the hook ended the turn".to_owned()));
        }
        for (before, request) in requests.iter().zip(&requests[1..]) {
            let new_pieces = self.take_new(request);
            if before.called_tool {
                observe_tool_result(host, &new_pieces, &mut observed);
            } else {
                let texts: Vec<_> =
                    new_pieces.iter().flat_map(|piece| host.plugin_text(piece, Place::AfterReply)).collect();
                // A request that only delivers the context of an `async` hook was not caused by a Stop hook.
                let only_late = !texts.is_empty() && texts.iter().all(|seen| seen.source == Source::Late);
                if !only_late {
                    observed.continuations += 1;
                }
                observed.seen.extend(texts);
            }
        }
        // Some hosts pass on a blank context too, which tells the model nothing.
        observed.seen.retain(|seen| !seen.text.trim().is_empty());
        observed
    }

    /// Returns the pieces of `request` that are new, and remembers the request.
    ///
    /// Every request repeats the history. So a piece is new only if it occurs more often than in the previous request.
    fn take_new(&mut self, request: &ModelRequest) -> Vec<Piece> {
        let mut before: HashMap<Piece, usize> = HashMap::new();
        for piece in std::mem::replace(&mut self.known, request.pieces.clone()) {
            *before.entry(piece).or_default() += 1;
        }
        let mut new_pieces = Vec::new();
        for piece in &request.pieces {
            match before.get_mut(piece) {
                Some(count) if *count > 0 => *count -= 1,
                _ => new_pieces.push(piece.clone()),
            }
        }
        new_pieces
    }
}

fn observe_tool_result(host: &dyn LiveHost, new_pieces: &[Piece], observed: &mut Observed) {
    observed.tool = Some(Delivery::Delivered);
    for piece in new_pieces {
        if piece.role == "tool"
            && let Some(reason) = host.denial(&piece.text)
        {
            observed.seen.push(seen(Source::Tool, &reason, &piece.text));
            observed.tool = Some(Delivery::Blocked(reason));
        } else {
            observed.seen.extend(host.plugin_text(piece, Place::AfterTool));
        }
    }
}
