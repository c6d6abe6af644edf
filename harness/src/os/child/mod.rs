//! Child processes. Every program that the harness supervises is started here, in a process group of its own.
//!
//! [`Child`] watches a process on background threads and lets its owner wait with a deadline. [`Spawned`] is the bare
//! process with its streams, for a caller that can block until the process ends.

mod reading;
mod spawn;
mod supervise;

pub use reading::Reading;
pub use spawn::{Spawned, StartError, Stream, Wiring};
pub use supervise::{Child, ChildEvent, ChildOptions, NoOutput, Signal};
