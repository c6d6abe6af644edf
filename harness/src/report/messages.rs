//! The output of `messages`: each situation, and what the model was told in it.

use anstyle::Style;

use super::layout::{BOLD, DIM, Page};
use crate::model::{ApprovedMessage, Message};
use crate::tr;

/// Renders each message under its situation. Situations in which the plugin says nothing are listed together.
pub fn render_messages(messages: &[Message], approved: &[ApprovedMessage]) -> String {
    let mut page = Page::default();
    let mut silent = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        let state = match approved.iter().find(|entry| entry.situation == message.situation) {
            None if approved.is_empty() => String::new(),
            None => tr!(" (new)"),
            Some(entry) if entry.varies => tr!(" (varies)"),
            Some(entry) if entry.text.trim() == message.text => String::new(),
            Some(_) => tr!(" (changed)"),
        };
        if message.text.is_empty() {
            silent.push(format!("{}{state}", message.situation));
            continue;
        }
        page.line(&[(BOLD, &message.situation), (Style::new(), &state)]);
        if let Some(same) = messages[..index].iter().find(|earlier| earlier.text == message.text) {
            page.line(&[(DIM, &tr!("    (the same as when {situation})", situation = same.situation))]);
            continue;
        }
        // The rules come again with each notice, so a line that was shown above is left out.
        let was_shown =
            |line: &&str| messages[..index].iter().any(|earlier| earlier.text.lines().any(|own| own == *line));
        let (repeated, own): (Vec<&str>, Vec<&str>) =
            message.text.lines().filter(|line| !line.is_empty()).partition(was_shown);
        let lines = if repeated.len() > 1 { own } else { message.text.lines().collect() };
        if repeated.len() > 1 {
            page.line(&[(DIM, &tr!("    ({number} lines as above)", number = repeated.len()))]);
        }
        for line in lines {
            page.paragraph("    ", line);
        }
    }
    if !silent.is_empty() {
        page.line(&[(BOLD, &tr!("The model is told nothing when"))]);
        for situation in silent {
            page.paragraph("    ", &situation);
        }
    }
    page.0
}
