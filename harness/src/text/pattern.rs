//! Regular expressions that are written in the source.

use regex::Regex;

/// Compiles a fixed pattern. A mistake in it shows in any test that uses it.
#[allow(clippy::expect_used)]
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a fixed pattern is valid")
}
