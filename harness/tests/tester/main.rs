//! Tests the tester: a sound plugin passes, every rule catches a fault, and doing nothing earns no pass.

mod faults;
mod idle;
mod passes;
mod run;
#[path = "../sound/mod.rs"]
mod sound;
