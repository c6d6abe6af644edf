//! Entry ids: UUIDs that derive from a seed, and their short form.

/// Returns the `n`th UUID of a seed.
///
/// Its short form has both a digit and a letter, so that it looks like neither a number nor a word.
pub fn uuid(seed: u64, n: u64, version: u8) -> String {
    let mut state = mix(mix(seed) ^ n);
    loop {
        let high = mix(state);
        let low = mix(!state);
        let hex = format!("{high:016x}{:016x}", low >> 2 | 1 << 63);
        let head = &hex[..8];
        if head.contains(char::is_numeric) && head.contains(char::is_alphabetic) {
            return format!("{head}-{}-{version}{}-{}-{}", &hex[8..12], &hex[13..16], &hex[16..20], &hex[20..]);
        }
        state = high;
    }
}

/// One step of SplitMix64.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
}

/// Returns the short form of an id, which is its first eight characters.
pub fn short(id: &str) -> &str {
    id.char_indices().nth(8).map_or(id, |(end, _)| &id[..end])
}
