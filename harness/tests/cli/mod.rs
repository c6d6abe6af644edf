//! The command as its users run it.

mod archives;
mod bad_input;
mod baseline;
mod debugging;
mod detection;
mod diff;
mod edit_loop;
mod hostile_text;
mod init;
mod language;
mod many_plugins;
mod messages;
mod reports;
mod selection;
mod translations;
