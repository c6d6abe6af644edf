//! What each [`Check`](crate::scenario::Check) looks for, by subject.

mod capture;
mod dispatch;
mod files;
mod hooks;
mod later_reminder;
mod recall;
mod server;
mod session;
mod store;
mod tools;

pub(super) use dispatch::PlayedStep;
pub(super) use store::handed_off;
