//! The command as its users run it.

mod archives;
mod bad_input;
mod baseline;
mod debugging;
mod detection;
mod edit_loop;
mod hostile_text;
mod messages;
mod reports;
mod selection;
