//! The judge, which turns transcripts into findings. Nothing here starts a process, and no rule matches a plugin's
//! wording.

mod assumptions;
pub(crate) mod causes;
mod check_result;
mod checks;
mod controls;
mod criteria;
mod invariants;
mod objection;
mod raw_reply;
mod roots;
mod scenario;
mod unobserved;
mod wording;

pub use assumptions::reconcile;
pub use criteria::Criteria;
pub use roots::link_to_roots;
pub use scenario::{judge, messages_in};
