//! The emulated hosts, compared with recordings of the real ones and with what is known of them.

mod declarations;
mod detection;
mod differences;
mod kimi;
mod launches;
mod limits;
mod manifests;
mod minimax;
mod odd_files;
mod payloads;
mod portable;
mod processes;
mod published;
mod servers;
mod session_life;
mod turns;
mod unsettled;
mod verify_search;
