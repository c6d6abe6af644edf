//! The isolation of a worker from the machine, as far as the system allows it. The modules `linux` and `other` offer
//! the same functions.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use other as system;
pub use system::{
    adopt_orphans, drop_privileges, enter_landlock, enter_namespaces, is_mounted, mount_folder, private_writes,
};
