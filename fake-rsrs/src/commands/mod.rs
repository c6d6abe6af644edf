//! The engine's commands. Each turns parsed arguments into an envelope.

mod browse;
mod diary;
mod dispatch;
mod edit;
mod inject;
mod maintenance;
mod model;
mod recall;
mod remember;
mod similar;
mod status;

pub(crate) use dispatch::{Context, run};
