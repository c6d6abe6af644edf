//! One function for each [`Check`](crate::scenario::Check), grouped by subject.
//!
//! The doc comment of each `Check` says when it holds.

mod capture;
mod dispatch;
mod end_of_turn;
mod files;
mod hand_off;
mod hooks;
mod later_reminder;
mod library;
mod messages;
mod model;
mod other_hooks;
mod played_step;
mod recall;
mod server;
mod session;
mod store;
mod tools;

pub(super) use hand_off::handed_off;
pub(super) use library::memories_kept;
pub(super) use messages::message;
pub(super) use played_step::PlayedStep;
