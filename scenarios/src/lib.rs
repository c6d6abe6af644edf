//! The built-in scenario files of respire-conform.
