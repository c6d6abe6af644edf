//! OpenViking: the fake server is compared with a recording of the real one, and a good plugin passes on each host.

mod command;
mod recording;
