//! Matching by shared words, which replaces the real engine's closed-source ranking.

use std::collections::BTreeSet;

const STOP_WORDS: &[&str] = &[
    "an", "and", "are", "as", "at", "be", "by", "can", "did", "do", "does", "for", "from", "how", "in", "is", "it",
    "me", "my", "of", "on", "or", "our", "that", "the", "this", "to", "was", "we", "what", "when", "where", "which",
    "who", "why", "with", "you",
];

/// The words of a text in lower case. A run of Chinese characters gives one token for each pair of neighbours.
pub struct Tokens(BTreeSet<String>);

impl Tokens {
    /// Splits a text into tokens, and leaves out very common English words.
    pub fn of(text: &str) -> Tokens {
        let letters: Vec<char> = text.to_lowercase().chars().collect();
        let mut tokens = BTreeSet::new();
        for word in letters.split(|letter| !letter.is_alphanumeric()) {
            for run in word.chunk_by(|&a, &b| is_han(a) == is_han(b)) {
                if is_han(run[0]) {
                    tokens.extend(run.windows(2).map(String::from_iter));
                } else if run.len() > 1 {
                    tokens.insert(String::from_iter(run));
                }
            }
        }
        tokens.retain(|token| !STOP_WORDS.contains(&token.as_str()));
        Tokens(tokens)
    }

    /// Returns the share of these tokens that `other` has too, from 0 to 1.
    pub fn share_in(&self, other: &Tokens) -> f32 {
        self.0.intersection(&other.0).count() as f32 / self.0.len().max(1) as f32
    }
}

fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}
