//! Turning transcripts into findings. Nothing here runs anything, and no rule matches a plugin's wording.

pub(crate) mod causes;
mod check_result;
mod checks;
mod controls;
mod invariants;
mod objection;
mod roots;
mod scenario;
mod unobserved;
mod wording;

pub use roots::{link_to_roots, reconcile};
pub use scenario::{Criteria, judge};
