//! The parts that several hosts share. No part depends on a particular host.

pub mod agent_plugins;
pub mod condition;
pub mod files;
pub mod hook_file;
pub mod intent;
pub mod launch;
pub mod market;
pub mod matcher;
pub mod payload;
pub mod refused_plugin;
pub mod repeated_keys;
pub mod reply;
pub mod servers;
pub mod skills;
pub mod unsettled;
pub mod wrapper;
