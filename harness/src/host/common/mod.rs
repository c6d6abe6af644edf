//! Pieces that several hosts are built from. None of them knows a host.

pub mod condition;
pub mod files;
pub mod hook_file;
pub mod intent;
pub mod launch;
pub mod market;
pub mod matcher;
pub mod payload;
pub mod reply;
pub mod servers;
pub mod skills;
pub mod wrapper;
