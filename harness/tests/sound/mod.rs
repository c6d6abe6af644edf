//! The sound plugin and its faulty variants, for any test binary that includes this file with `#[path]`.
//!
//! The plugin shares nothing with the reference adapter. `common/` holds its scripts and skill, `hosts/` its
//! manifests, and `variants.toml` the faults.

mod layout;
mod table;

pub use layout::{Edit, Package, hosts};
#[allow(unused_imports, reason = "not every test binary asks")]
pub use table::{Variant, sound_designs, variants};
