//! The plugin's text in Pi's model requests. Pi uses no wrapper, so this is all text that comes neither from the user
//! nor from the host.

use std::collections::HashSet;

use crate::model::{Delivery, Observed, Source};
use crate::play::real::{ModelRequest, Piece, seen};

/// The result that the second observer gives a tool call if the plugin has allowed the call.
const NOT_RUN: &str = "Not run.";

/// The text that the model has seen so far in a session.
#[derive(Default)]
pub struct ModelView {
    /// The pieces of the latest request.
    known: Option<Vec<Piece>>,
}

impl ModelView {
    /// Records in `observed` what the requests of one turn show. `system_prompt` is the host's own system prompt.
    pub fn record(&mut self, prompt: &str, system_prompt: &str, requests: &[ModelRequest], observed: &mut Observed) {
        let Some(first) = requests.first() else { return };
        let mut texts = self.take_new(first);
        let user_text = prompt.trim();
        let prompt_index = texts
            .iter()
            .position(|text| text.trim() == user_text)
            .or_else(|| texts.iter().position(|text| text.contains(user_text)));
        observed.model_asked_ms = Some(first.at_ms);
        observed.prompt = Some(match prompt_index {
            Some(index) => {
                texts[index] = without_prompt(&texts[index], user_text);
                Delivery::Delivered
            }
            None => Delivery::Blocked("the plugin replaced the user's words".to_owned()),
        });
        // An addition to the system prompt lasts for only one prompt, so it counts as new each time.
        let host_lines: HashSet<&str> = system_prompt.lines().collect();
        let system = first.pieces.iter().filter(|piece| ["system", "developer"].contains(&piece.role.as_str()));
        let added: Vec<&str> =
            system.flat_map(|piece| piece.text.lines()).filter(|line| !host_lines.contains(line)).collect();
        add_seen(observed, Source::Prompt, [added.join("\n")].into_iter().chain(texts));

        for (before, request) in requests.iter().zip(&requests[1..]) {
            if before.called_tool {
                let result = request.pieces.iter().rfind(|piece| piece.role == "tool").map(|piece| piece.text.clone());
                let denial = result.filter(|text| text != NOT_RUN);
                observed.tool = Some(denial.clone().map_or(Delivery::Delivered, Delivery::Blocked));
                add_seen(observed, Source::Tool, denial.into_iter().chain(self.take_new(request)));
            } else {
                observed.continuations += 1;
                add_seen(observed, Source::Reminder, self.take_new(request));
            }
        }
    }

    /// Returns the new user messages: those after the model's last answer, and those that were inserted further up
    /// since the previous request.
    fn take_new(&mut self, request: &ModelRequest) -> Vec<String> {
        let known = self.known.replace(request.pieces.clone());
        let last_answer = request.pieces.iter().rposition(|piece| ["assistant", "tool"].contains(&piece.role.as_str()));
        let is_new = |(index, piece): &(usize, &Piece)| {
            piece.role == "user"
                && (Some(*index) > last_answer || known.as_ref().is_some_and(|known| !known.contains(piece)))
        };
        request.pieces.iter().enumerate().filter(is_new).map(|(_, piece)| piece.text.clone()).collect()
    }
}

/// Returns `message` without the prompt. A recalled memory may contain the same words, so the start and the end of the
/// message are tried first.
fn without_prompt(message: &str, prompt: &str) -> String {
    let rest = message.trim().strip_prefix(prompt).or(message.trim().strip_suffix(prompt));
    rest.map_or_else(|| message.replacen(prompt, "", 1), str::to_owned)
}

fn add_seen(observed: &mut Observed, source: Source, texts: impl IntoIterator<Item = String>) {
    let texts = texts.into_iter().filter(|text| !text.trim().is_empty());
    observed.seen.extend(texts.map(|text| seen(source, text.trim(), &text)));
}

/// Counts the reviews among the requests that the plugin made after the turn's first request.
///
/// One review may make several requests, so a new review begins only where the first request is repeated.
pub fn count_reviews(requests: &[ModelRequest], asked_ms: Option<u64>) -> usize {
    let later: Vec<_> = requests.iter().filter(|request| Some(request.at_ms) >= asked_ms).collect();
    later.iter().filter(|request| request.pieces == later[0].pieces).count()
}

#[cfg(test)]
mod tests {
    use super::without_prompt;

    #[test]
    fn a_hit_before_or_after_the_prompt_stays_whole() {
        assert_eq!(without_prompt("- deploy with vite\ndeploy", "deploy"), "- deploy with vite\n");
        assert_eq!(without_prompt("deploy\n- how to deploy", "deploy"), "\n- how to deploy");
    }
}
