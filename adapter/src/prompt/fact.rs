//! The parts of a fact that the user asks to store: its parent and its title.

use crate::text::{after, one_line};

const TITLE_CHARS: usize = 70;
/// A title that would be shorter than this at the end of a clause is ended at a word instead.
const MIN_TITLE_CHARS: usize = 20;
const SHORT_ID_CHARS: usize = 8;

/// Returns the id in a leading `[parent=ID]`, and the rest of the text. Any other text in brackets is part of the fact.
pub fn without_parent(text: &str) -> (Option<&str>, &str) {
    if let Some((id, rest)) = after(text, "[parent=").and_then(|rest| rest.split_once(']'))
        && id.len() >= SHORT_ID_CHARS
        && id.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-')
    {
        return (Some(id), rest.trim_start());
    }
    (None, text)
}

/// Returns the fact's first line. A long one ends at its last whole clause, or else at its last whole word.
pub fn title_of(fact: &str) -> String {
    let line = one_line(fact.lines().next().unwrap_or(fact), usize::MAX);
    let Some((limit, _)) = line.char_indices().nth(TITLE_CHARS) else { return line };
    let start = &line[..limit];
    let clause_ends = [", ", "; ", ". ", " - ", "，", "；", "。", "！", "？"].map(|mark| start.rfind(mark));
    for end in [clause_ends.into_iter().flatten().max(), start.rfind(' ')].into_iter().flatten() {
        if start[..end].chars().count() >= MIN_TITLE_CHARS {
            return start[..end].to_owned();
        }
    }
    one_line(&line, TITLE_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_id_is_a_parent() {
        assert_eq!(without_parent("[parent=a1b2c3d4] tea at five"), (Some("a1b2c3d4"), "tea at five"));
        assert_eq!(without_parent("[parent=Widget] is a selector"), (None, "[parent=Widget] is a selector"));
    }

    #[test]
    fn a_long_title_ends_at_a_clause_or_a_word() {
        let clauses = "Deploys use the canary pool in eu-west, and the rollback script is kept in the ops folder";
        assert_eq!(title_of(clauses), "Deploys use the canary pool in eu-west");
        assert_eq!(title_of(&"abcdefgh ".repeat(9)), "abcdefgh ".repeat(7).trim_end());
        assert_eq!(title_of(&format!("{}，{}", "灰".repeat(30), "度".repeat(60))), "灰".repeat(30));
        assert_eq!(title_of("short\nsecond line"), "short");
    }
}
