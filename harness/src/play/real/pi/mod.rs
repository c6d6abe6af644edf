//! The real Pi, which always plays itself. Its loader is hard to imitate, and it starts within a second.

mod player;
mod process;
mod view;
