//! The reference Respire plugin: one small program for every host.
