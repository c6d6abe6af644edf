//! Pi. Its loader cannot be imitated cheaply and it starts in a second, so the real one always plays.

mod load;
mod player;
mod process;
mod view;

pub use load::Pi;
