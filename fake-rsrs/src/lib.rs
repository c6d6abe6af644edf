//! A stateful stand-in for the Respire engine, with faults and a journal.
