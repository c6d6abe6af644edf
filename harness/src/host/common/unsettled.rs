//! Checks for the parts of a plugin that no recording and no source settles.
//!
//! A loader must not guess what its host does with such a part. Each check here passes in the best case and fails in
//! the worst case. The loader treats the error as it treats an invalid part in the same place, so the verdicts that
//! depend on the part become `undetermined`. The checks are for hosts that can be run with `--live`.

use serde_json::Value;

use super::files::Object;
use crate::host::Unknowns;

/// Records that it is not known what the host does with `part`, such as a key or a link. Returns an error in the
/// worst case.
pub fn doubt(part: &str, unknowns: &Unknowns) -> Result<(), String> {
    if unknowns.assumes_worst(&format!("what the host does with {part} (`--live` settles it)")) {
        return Err(format!("the host may not accept {part}"));
    }
    Ok(())
}

/// Doubts the value of an optional key unless it `is_settled`. This also serves for the `type` of a handler.
pub fn value(object: &Object, key: &str, is_settled: fn(&Value) -> bool, unknowns: &Unknowns) -> Result<(), String> {
    match object.get(key) {
        Some(value) if !is_settled(value) => {
            doubt(&format!("{} as the value of `{key}`", crate::text::clip(&value.to_string(), 60)), unknowns)
        }
        _ => Ok(()),
    }
}
