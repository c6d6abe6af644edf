//! A fake of the Respire engine `rsrs`. It keeps state, simulates faults and records its calls in a journal.
//!
//! An [`Engine`] is a folder. Every call, from any process, locks it, answers from the state in it
//! and appends a [`Call`] to its journal. [`Engine::answer`] never waits: it returns a [`Reply`]
//! with a delay, and the transport behind [`serve`] does the waiting.

mod answer;
mod commands;
mod corrupt_output;
mod engine;
mod envelope;
mod error;
mod fault;
mod grammar;
mod home;
mod ids;
mod instruction_files;
mod journal;
mod library;
mod matching;
mod os;
mod setup;
mod shim;
mod table;
mod transport;
mod world;

pub use answer::{Reply, Request};
pub use engine::Engine;
pub use error::Error;
pub use fault::{Due, Fault, FaultKind, Schedule};
pub use grammar::{refusal_of, unknown_word_in};
pub use journal::{Call, Operation, Transport};
pub use matching::Tokens;
pub use os::installed_arguments;
pub use setup::{Generation, InjectState, Memory, Setup, State};
pub use transport::serve;
#[cfg(feature = "http")]
pub use transport::{RUNTIME_PORT, Runtime};
