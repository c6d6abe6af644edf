//! Finding the credentials in a text. The engine keeps every query, so a miss is a leak.
//!
//! A name such as `password` only says where to look. The value that follows decides. `scan` walks the text once, and
//! each other module knows one way in which a credential is written.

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
