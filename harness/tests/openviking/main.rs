//! The second engine: its fake against the real server's recording, and a sound plugin on each of its hosts.

mod command;
mod recording;
