//! The command as its users run it.

mod archives;
mod bad_input;
mod baseline;
mod documents;
mod helpers;
mod hostile_text;
mod reference;
mod reports;
mod selection;
mod support;
