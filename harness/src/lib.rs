//! A release gate for Respire's coding-agent plugins.
