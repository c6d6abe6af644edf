//! The detection of credentials in a text. The engine keeps every query, so a missed credential is a leak.
//!
//! A name such as `password` shows where to look, and the value after it decides whether there is a credential. `scan`
//! reads the text once. Each of the other modules handles one way of writing a credential.

mod commands;
mod issued;
mod names;
mod phrases;
mod scan;
mod sentences;
mod settings;
mod shapes;
mod urls;
mod words;

pub use scan::{holds_credential, without_credentials};
