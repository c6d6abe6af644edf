//! The words that cases are made of. They are listed in `vocabulary.json`.
//!
//! They come from the schemas of all hosts and from public plugins. Every host gets all of them, because authors copy
//! from one host's format to another's.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

static VOCABULARY: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("vocabulary.json")).expect("the vocabulary is valid JSON"));

fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

/// Picks an item of the list called `section`.
pub fn value(section: &str) -> BoxedStrategy<Value> {
    select(items(&VOCABULARY[section])).boxed()
}

/// Picks a string of the list called `section`.
pub fn word(section: &str) -> BoxedStrategy<String> {
    value(section).prop_map(|word| word.as_str().unwrap_or_default().to_owned()).boxed()
}

/// Picks a key of the object called `section`, with one of the values that are listed for it.
pub fn listed_member(section: &str) -> BoxedStrategy<(String, Value)> {
    let mut members = Vec::new();
    for (key, values) in VOCABULARY[section].as_object().into_iter().flatten() {
        members.extend(items(values).into_iter().map(|value| (key.clone(), value)));
    }
    select(members).boxed()
}

/// Does the same as [`listed_member`], but sometimes gives the key a value of any type.
pub fn member(section: &str) -> BoxedStrategy<(String, Value)> {
    let mistyped = (listed_member(section), value("any_value")).prop_map(|((key, _), value)| (key, value));
    prop_oneof![5 => listed_member(section), 1 => mistyped].boxed()
}
