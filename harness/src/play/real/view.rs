//! The model's view of one session: what each turn's requests hold that the earlier ones did not.

use std::collections::HashMap;

use super::{LiveHost, ModelRequest, Piece};
use crate::model::{Delivery, Observed, Seen, Source};
use crate::scenario::Prompt;
use crate::text::clip;

/// Where in a turn a piece first appears.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    BeforePrompt,
    /// The piece that holds the user's first text part.
    Prompt,
    AfterPrompt,
    /// In the request that follows the tool call. A denial is not passed on as this.
    AfterTool,
    /// In a request that continues the turn.
    AfterReply,
}

#[derive(Debug, Default, Clone)]
pub struct View {
    /// The pieces of the latest request.
    known: Vec<Piece>,
    /// The plugin's standing texts that the model has not been seen to get.
    pub standing: Vec<String>,
}

pub fn seen(source: Source, text: &str, framed: &str) -> Seen {
    Seen { source, text: text.to_owned(), framed: framed.to_owned() }
}

/// What `text` holds inside a wrapper that spans all of it.
impl View {
    /// `complaint` is what the host said if it refused the prompt.
    pub fn of_turn(
        &mut self,
        host: &dyn LiveHost,
        prompt: &Prompt,
        requests: &[ModelRequest],
        complaint: Option<String>,
    ) -> Observed {
        let Some(first) = requests.first() else {
            let why = complaint.unwrap_or_else(|| "the host ended the turn without asking the model".to_owned());
            return Observed { prompt: Some(Delivery::Blocked(why)), ..Observed::default() };
        };
        let mut observed =
            Observed { prompt: Some(Delivery::Delivered), model_asked_ms: Some(first.at_ms), ..Observed::default() };
        let given = |text: &mut String| first.pieces.iter().any(|piece| piece.text.contains(text.trim()));
        let standing = self.standing.extract_if(.., given);
        observed.seen.extend(standing.map(|text| seen(Source::Manifest, &text, &clip(&text, 400))));

        let (fresh, said) = (self.take_fresh(first), prompt.parts.first().map_or("", |text| text.trim()));
        let position = fresh.iter().rposition(|piece| piece.role == "user" && piece.text.contains(said));
        for (index, piece) in fresh.iter().enumerate().skip(host.preamble(&fresh)) {
            let place = match index.cmp(&position.unwrap_or(usize::MAX)) {
                std::cmp::Ordering::Less => Place::BeforePrompt,
                std::cmp::Ordering::Equal => Place::Prompt,
                std::cmp::Ordering::Greater => Place::AfterPrompt,
            };
            observed.seen.extend(host.plugin_text(piece, place));
        }
        if first.called_tool {
            observed.tool = Some(Delivery::Blocked("the hook ended the turn".to_owned()));
        }
        for (before, request) in requests.iter().zip(&requests[1..]) {
            let fresh = self.take_fresh(request);
            if before.called_tool {
                after_tool(host, &fresh, &mut observed);
            } else {
                let told: Vec<_> = fresh.iter().flat_map(|piece| host.plugin_text(piece, Place::AfterReply)).collect();
                // A request that only delivers the context of an `async` hook is no Stop hook's doing.
                let only_late = !told.is_empty() && told.iter().all(|seen| seen.source == Source::Late);
                observed.continuations += u32::from(!only_late);
                observed.seen.extend(told);
            }
        }
        // Some hosts pass on a blank context too, which tells the model nothing.
        observed.seen.retain(|seen| !seen.text.trim().is_empty());
        observed
    }

    /// History is sent again with every request, so a text is new only beyond the times that it was there before.
    fn take_fresh(&mut self, request: &ModelRequest) -> Vec<Piece> {
        let mut before: HashMap<Piece, usize> = HashMap::new();
        for piece in std::mem::replace(&mut self.known, request.pieces.clone()) {
            *before.entry(piece).or_default() += 1;
        }
        let is_fresh =
            |piece: &&Piece| before.get_mut(*piece).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
        request.pieces.iter().filter(is_fresh).cloned().collect()
    }
}

fn after_tool(host: &dyn LiveHost, fresh: &[Piece], observed: &mut Observed) {
    observed.tool = Some(Delivery::Delivered);
    for piece in fresh {
        match host.denial(&piece.text).filter(|_| piece.role == "tool") {
            Some(reason) => {
                observed.seen.push(seen(Source::Tool, &reason, &piece.text));
                observed.tool = Some(Delivery::Blocked(reason));
            }
            None => observed.seen.extend(host.plugin_text(piece, Place::AfterTool)),
        }
    }
}
