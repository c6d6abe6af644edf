//! The engine's commands. Each turns parsed arguments into an envelope.

mod browse;
mod diary;
mod dispatch;
mod edit;
mod inject;
mod recall;
mod remember;
mod similar;
mod status;
mod upkeep;

pub(crate) use dispatch::{Context, run};
