//! JSON as JavaScript reads and writes it. Half a surrogate pair, which cutting a string leaves, is no error there.

use serde::de::DeserializeOwned;

/// Reads each half as U+FFFD.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json)
        .or_else(|_| serde_json::from_str(&replace_halves(&String::from_utf8_lossy(json), "\u{fffd}")))
}

pub fn replace_halves(json: &str, with: &str) -> String {
    let escapes = regress::Regex::with_flags(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][\da-f]{2})|\\.", "i");
    let halves = escapes.iter().flat_map(|escapes| escapes.find_iter(json)).filter_map(|escape| escape.group(1));
    let (mut mended, mut copied) = (String::new(), 0);
    for half in halves {
        mended.extend([&json[copied..half.start], with]);
        copied = half.end;
    }
    mended + &json[copied..]
}
