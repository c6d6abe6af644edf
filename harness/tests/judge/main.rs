//! Tests of the judge. They build transcripts by hand, so they start no process and take no time.

mod assumptions;
mod baseline;
mod build;
mod checks;
mod controls;
mod invariants;
mod report_format;
mod root_causes;
