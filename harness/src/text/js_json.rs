//! JSON as JavaScript reads and writes it.
//!
//! Cutting a JavaScript string can leave half of a surrogate pair. JavaScript accepts that in JSON, and Rust does not.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;

/// Parses `json`, and reads each half of a surrogate pair that stands alone as U+FFFD.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json)
        .or_else(|_| serde_json::from_str(&replace_halves(&String::from_utf8_lossy(json), "\u{fffd}")))
}

/// Replaces each escape in `json` that is half of a surrogate pair and stands alone.
pub fn replace_halves(json: &str, with: &str) -> String {
    /// Matches a whole pair, a half (group 1), or any other escape.
    static ESCAPE: LazyLock<regress::Regex> = LazyLock::new(|| {
        regress::Regex::with_flags(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][\da-f]{2})|\\.", "i")
            .expect("the pattern is valid")
    });
    let mut replaced = String::new();
    let mut copied_to = 0;
    for half in ESCAPE.find_iter(json).filter_map(|escape| escape.group(1)) {
        replaced.push_str(&json[copied_to..half.start]);
        replaced.push_str(with);
        copied_to = half.end;
    }
    replaced + &json[copied_to..]
}
