//! The real Pi, which is never emulated. Its plugin loader is hard to imitate, and the real program starts within a
//! second.

mod player;
mod process;
mod view;
