//! The harness on an author's machine: it ends what it starts, and touches nothing of theirs.

mod boundary;
mod decoys;
mod faults;
mod machine;
mod runaways;
