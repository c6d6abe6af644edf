//! Turning transcripts into findings. Nothing here runs anything, and no rule matches a plugin's wording.

mod catalogue;
mod causes;
mod checks;
mod controls;
mod finding;
mod hook_command;
mod invariants;
mod objection;
mod package;
mod roots;
mod rule;
mod ruling;
mod scenario;
mod unobserved;
mod wording;

pub use catalogue::Rule;
pub use finding::{Cause, Detail, Finding, Level, StepView, Verdict};
pub use package::{PACKAGE_RULES, PACKAGE_SCENARIO, judge_package};
pub use roots::{link_to_roots, reconcile};
pub use scenario::{Standard, judge};
