//! Pi, DSH and OpenClaw, and the scripted reviewer. Tests that need a real host or play a whole suite are ignored.

mod real_openclaw;
mod reviewer;
mod traces;
