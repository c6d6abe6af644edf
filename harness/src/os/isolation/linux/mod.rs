//! Isolation on Linux. Namespaces are used where they are allowed, and Landlock elsewhere.

mod landlock;
mod namespaces;
mod privileges;
mod view;

pub use landlock::enter_landlock;
pub use namespaces::{enter_namespaces, is_mounted, mount_folder, private_writes};
pub use privileges::{adopt_orphans, drop_privileges};
