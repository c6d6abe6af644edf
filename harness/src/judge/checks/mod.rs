//! What each [`Check`](crate::scenario::Check) looks for, by subject.

mod dispatch;
mod files;
mod hooks;
mod later_reminder;
mod recall;
mod server;
mod session;
mod store;

pub(super) use dispatch::Moment;
pub(super) use store::handed_off;
