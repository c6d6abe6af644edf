//! Ways to load and play a plugin in an emulated host, without the command line.

pub mod plugin;
pub mod probe;
pub mod rig;
