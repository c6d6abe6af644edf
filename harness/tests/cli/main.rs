//! The command as its users run it.

mod bad_input;
mod reference;
mod reports;
mod selection;
mod support;
