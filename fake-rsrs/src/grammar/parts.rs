//! The parts that commands are built from. A function with a plural name takes names that are separated by spaces.

use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::Value;

/// The kinds of memory.
pub const KINDS: [&str; 8] = ["context", "decision", "preference", "task", "emotion", "time", "skill", "knowledge"];
/// The further kinds, which can be written only after `metadata enable`.
pub const GATED_KINDS: [&str; 3] = ["hypothesis", "reflection", "self"];
/// The flags that set metadata, each with the flag that clears it.
pub const METADATA_FLAGS: [(&str, &str); 5] = [
    ("summary", "clear-summary"),
    ("source-refs", "clear-source-refs"),
    ("valid-until", "clear-valid-until"),
    ("review-at", "clear-review-at"),
    ("artifact", "clear-artifact"),
];
const MAX_SUMMARY_CHARS: usize = 120;

pub fn positional(name: &'static str) -> Arg {
    Arg::new(name).required(true)
}

pub fn option(name: &'static str) -> Arg {
    Arg::new(name).long(name)
}

pub fn options(names: &'static str) -> impl Iterator<Item = Arg> {
    names.split(' ').map(option)
}

pub fn required_options(names: &'static str) -> impl Iterator<Item = Arg> {
    options(names).map(|arg| arg.required(true))
}

pub fn switch(name: &'static str) -> Arg {
    option(name).action(ArgAction::SetTrue)
}

pub fn switches(names: &'static str) -> impl Iterator<Item = Arg> {
    names.split(' ').map(switch)
}

pub fn count(name: &'static str, default: &'static str) -> Arg {
    option(name).value_parser(value_parser!(usize)).default_value(default)
}

/// Returns options that take a whole number that is not negative.
pub fn counts(names: &'static str) -> impl Iterator<Item = Arg> {
    options(names).map(|arg| arg.value_parser(value_parser!(usize)))
}

pub fn integer(name: &'static str) -> Arg {
    option(name).value_parser(value_parser!(i64))
}

pub fn float(name: &'static str) -> Arg {
    option(name).value_parser(value_parser!(f32))
}

pub fn choice<const N: usize>(name: &'static str, values: [&'static str; N]) -> Arg {
    option(name).value_parser(values)
}

/// Returns subcommands that have no arguments.
pub fn actions(names: &'static str) -> impl Iterator<Item = Command> {
    names.split(' ').map(Command::new)
}

/// Returns the metadata flags of `remember` and `update`.
pub fn metadata_flags() -> Vec<Arg> {
    let mut flags = Vec::new();
    for (name, clear) in METADATA_FLAGS {
        flags.push(option(name).value_parser(move |text: &str| metadata_value(name, text)));
        flags.push(switch(clear).conflicts_with(name));
    }
    flags
}

fn metadata_value(flag: &str, text: &str) -> Result<String, &'static str> {
    let json = || serde_json::from_str::<Value>(text).unwrap_or_default();
    match flag {
        "summary" if text.chars().count() > MAX_SUMMARY_CHARS => Err("a summary has at most 120 characters"),
        "source-refs" if !json().is_array() => Err("expected a JSON array"),
        "artifact" if !json().is_object() => Err("expected a JSON object"),
        "valid-until" | "review-at" if !is_timestamp(text) => Err("expected YYYY-MM-DDTHH:MM:SS.SSSZ"),
        _ => Ok(text.to_owned()),
    }
}

/// Whether `text` is a time in UTC with milliseconds, which is the only form that metadata may have.
pub fn is_timestamp(text: &str) -> bool {
    humantime::parse_rfc3339(text).is_ok_and(|time| humantime::format_rfc3339_millis(time).to_string() == text)
}
