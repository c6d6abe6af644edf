//! The limits at which the harness stops a plugin, even where its host would let it go on.

/// The longest wait for one hook or callback.
pub const MAX_WAIT_MS: u64 = 60_000;
/// The most times that a turn may be continued. A turn that reaches this number is taken to be endless.
pub const MAX_CONTINUATIONS: u32 = 10;
/// The amount of output on one stream that counts as a flood.
pub const FLOOD_BYTES: usize = 8 << 20;
/// How many characters of a payload or an output the transcript keeps.
pub const KEPT_CHARACTERS: usize = 4000;
