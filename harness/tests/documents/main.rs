//! Tests that keep the manual true: tables, schemas and payloads are generated, and the examples are run.
//!
//! `UPDATE_DOCS=1 cargo test --test documents` rewrites what is generated.

mod callbacks;
mod examples;
mod hook_events;
mod links;
mod pages;
mod program;
mod sessions;
mod tables;
