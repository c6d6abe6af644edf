//! The line that announces a finding while the run goes on.

use anstyle::Style;

use super::layout::{BOLD, DIM, Page};
use crate::model::Finding;
use crate::text::clip;
use crate::tr;

const MAX_MESSAGE_CHARACTERS: usize = 200;

/// Renders the line. `plugin` is given if the run has several.
pub fn live_line(plugin: Option<&str>, finding: &Finding) -> String {
    let place = plugin.map_or(finding.scenario.clone(), |plugin| format!("{}, {plugin}", finding.scenario));
    let mut page = Page::default();
    page.line(&[
        (DIM, &tr!("found ")),
        (BOLD, &format!("{} {}", finding.verdict.label(), finding.rule)),
        (DIM, &format!(" ({place}): ")),
        (Style::new(), &clip(finding.translated_title().unwrap_or(&finding.message), MAX_MESSAGE_CHARACTERS)),
    ]);
    page.0
}
