//! Cutting a worker off from the machine, as far as the system allows. Both modules offer the same functions.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;

#[cfg(target_os = "linux")]
pub use linux::{adopt_orphans, drop_privileges, enter};
#[cfg(not(target_os = "linux"))]
pub use other::{adopt_orphans, drop_privileges, enter};
