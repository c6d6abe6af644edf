//! The emulated hosts, held against recordings of the real ones and against what is known of them.

mod cases;
mod plugin;
mod probe;
mod rig;

mod declarations;
mod detection;
mod launches;
mod limits;
mod manifests;
mod odd_files;
mod outcomes;
mod payloads;
mod portable;
mod processes;
mod published;
mod tables;
mod turns;
