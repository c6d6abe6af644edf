//! Passwords that are made of plain words. Only their position distinguishes them from the words of a sentence.

use super::names::Name;
use super::shapes::{has_digit, is_literal};
use super::words::{Value, is_in, leading};

const GRAMMAR_WORDS: &str = "a an the is are be to of in on by or and not for at too must should with your that this";
/// Words that describe a password, or stand for one in code, and are not passwords themselves.
const KNOWN_WORDS: &str = "true false none null nil undefined empty blank unset yes okay default auto str string text bytes \
    bool boolean number integer varchar char object any unknown secretstr input hash wrong right correct incorrect weak \
    strong long short safe unsafe secure insecure fine good same different unique valid invalid optional mandatory \
    random private public plain plaintext cleartext bcrypt scrypt argon vault keychain keyring bitwarden lastpass \
    keepass there here gone lost known shown sent kept stolen broken forgotten written unchanged temporary necessary \
    stale ready case this that what which where when with from into than then they them have must should will only \
    also never always again enough important complex simple easy hard obvious mine ours prompt reset error mismatch \
    include omit write read test type name minimum maximum least characters letters digits please \
    present absent current permanent silent sufficient insufficient somewhere elsewhere nowhere required \
    missing expired hashed encrypted changed updated disabled enabled generated";

/// Returns the passphrase of several words at the start of `text`. Words that form a sentence are not a passphrase.
pub fn passphrase(name: Name, text: &str) -> Option<&str> {
    if !name.is_chosen_by_a_person() {
        return None;
    }
    let value = Value::read(text);
    let phrase =
        if value.quoted { value.text } else { leading(text, |c| c.is_ascii_lowercase() || c == ' ').trim_end() };
    let words: Vec<&str> = phrase.split(' ').take(4).collect();
    let is_sentence = |word: &&str| is_in(GRAMMAR_WORDS, word) || word.ends_with("ed") || Name::of(word, "").is_some();
    // Services issue application passwords as four groups of four letters.
    let is_grouped = words.iter().all(|word| word.len() == 4 && is_unknown_word(word));
    let is_long = words.len() == 4 && (value.quoted || name == Name::Phrase || is_grouped);
    if is_long && !words.iter().any(is_sentence) && is_literal(phrase) {
        return Some(phrase);
    }
    let is_rule = words.iter().any(|word| is_in(GRAMMAR_WORDS, word) || is_in("characters chars digits", word));
    if value.quoted && words.len() > 1 && has_digit(phrase) && !is_rule && is_literal(phrase) {
        Some(phrase)
    } else {
        None
    }
}

/// Returns whether a word is likely to be a password, because it is not a word that describes one.
pub fn is_unknown_word(word: &str) -> bool {
    let word = word.trim_end_matches('!');
    let describes = ["ed", "ing", "ble", "ive", "ful", "less", "only"].iter().any(|ending| word.ends_with(ending));
    !describes && is_unlisted_word(word)
}

/// Returns whether this is a word, and not one of those that commonly stand in a password's place.
pub fn is_unlisted_word(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && !has_digit(word) && !is_in(KNOWN_WORDS, word)
}
