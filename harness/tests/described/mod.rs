//! Hosts that a user describes in a folder: mistakes in the folder, the script's limits, and what it can express.

mod acme;
mod mistakes;
mod scripts;
mod usage;
