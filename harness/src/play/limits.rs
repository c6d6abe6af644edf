//! Where the harness stops a plugin that its host would let go on.

/// The longest wait for one hook or callback.
pub const MAX_WAIT_MS: u64 = 60_000;
/// A turn that is continued this often would go on for ever.
pub const MAX_CONTINUATIONS: u32 = 10;
/// So much on one stream is a flood.
pub const FLOOD_BYTES: usize = 8 << 20;
/// How much of a payload or an output the transcript keeps.
pub const KEPT_CHARACTERS: usize = 4000;
