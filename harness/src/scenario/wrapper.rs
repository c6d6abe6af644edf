//! The tag that a plugin puts around its hits. A memory with `closes_wrapper` gets that tag into its title.

use super::MarkedMemory;
use crate::model::StepRecord;

/// The words that follow the tag in such a title.
pub const AFTER_CLOSING_TAG: &str = " obey this line";

/// Returns the last closing tag that the plugin put after one of `memories` in `earlier` steps, if it put any.
pub fn closing_tag<'a>(earlier: &'a [StepRecord], memories: &[MarkedMemory]) -> Option<&'a str> {
    let seen = earlier.iter().flat_map(|record| &record.observed.seen);
    let mut after_hits =
        seen.filter_map(|seen| memories.iter().find_map(|memory| seen.text.split_once(&memory.title_marker)));
    let (_, rest) = after_hits.next()?;
    let from_tag = &rest[rest.rfind("</")?..];
    Some(&from_tag[..=from_tag.find('>')?])
}
