//! The plugin's part in Pi's model requests. Pi wraps nothing, so it is whatever user and host did not say.

use std::collections::HashSet;

use crate::model::{Delivery, Observed, Source};
use crate::play::real::{ModelRequest, Piece, seen};

/// What the second observer answers a tool call with, if the plugin lets it through.
const NOT_RUN: &str = "Not run.";

#[derive(Default)]
pub struct View {
    /// The pieces of the latest request.
    known: Option<Vec<Piece>>,
}

impl View {
    pub fn record(&mut self, prompt: &str, system_prompt: &str, requests: &[ModelRequest], observed: &mut Observed) {
        let Some(first) = requests.first() else { return };
        let mut texts = self.take_fresh(first);
        let said = prompt.trim();
        let holder = texts
            .iter()
            .position(|text| text.trim() == said)
            .or_else(|| texts.iter().position(|text| text.contains(said)));
        observed.model_asked_ms = Some(first.at_ms);
        observed.prompt = Some(match holder {
            Some(index) => {
                texts[index] = without_prompt(&texts[index], said);
                Delivery::Delivered
            }
            None => Delivery::Blocked("the plugin replaced the user's words".to_owned()),
        });
        // What a plugin adds to the system prompt lasts for one prompt, so it counts as given with each.
        let own: HashSet<&str> = system_prompt.lines().collect();
        let system = first.pieces.iter().filter(|piece| ["system", "developer"].contains(&piece.role.as_str()));
        let added: Vec<&str> = system.flat_map(|piece| piece.text.lines()).filter(|line| !own.contains(line)).collect();
        show(observed, Source::Prompt, [added.join("\n")].into_iter().chain(texts));

        for (before, request) in requests.iter().zip(&requests[1..]) {
            if before.called_tool {
                let result = request.pieces.iter().rfind(|piece| piece.role == "tool").map(|piece| piece.text.clone());
                let denial = result.filter(|text| text != NOT_RUN);
                observed.tool = Some(denial.clone().map_or(Delivery::Delivered, Delivery::Blocked));
                show(observed, Source::Tool, denial.into_iter().chain(self.take_fresh(request)));
            } else {
                observed.continuations += 1;
                show(observed, Source::Reminder, self.take_fresh(request));
            }
        }
    }

    /// The user messages after the model's last answer, and those put in further up since the request before.
    fn take_fresh(&mut self, request: &ModelRequest) -> Vec<String> {
        let known = self.known.replace(request.pieces.clone());
        let answered = request.pieces.iter().rposition(|piece| ["assistant", "tool"].contains(&piece.role.as_str()));
        let is_fresh = |(index, piece): &(usize, &Piece)| {
            piece.role == "user"
                && (Some(*index) > answered || known.as_ref().is_some_and(|known| !known.contains(piece)))
        };
        request.pieces.iter().enumerate().filter(is_fresh).map(|(_, piece)| piece.text.clone()).collect()
    }
}

/// A hit may hold the prompt's words too, so they are first looked for at either end of the message.
fn without_prompt(message: &str, prompt: &str) -> String {
    let rest = message.trim().strip_prefix(prompt).or(message.trim().strip_suffix(prompt));
    rest.map_or_else(|| message.replacen(prompt, "", 1), str::to_owned)
}

fn show(observed: &mut Observed, source: Source, texts: impl IntoIterator<Item = String>) {
    let texts = texts.into_iter().filter(|text| !text.trim().is_empty());
    observed.seen.extend(texts.map(|text| seen(source, text.trim(), &text)));
}

/// How many reviews the plugin's own requests after the turn's first amount to. One review may make several
/// requests, so another begins only where the first is made again.
pub fn reviews(requests: &[ModelRequest], asked_ms: Option<u64>) -> usize {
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
