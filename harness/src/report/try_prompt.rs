//! The report of the `try` command: each payload, the engine calls, and what the model saw.

use super::evidence::{model_view, show_calls, show_cause, show_hook};
use super::layout::Page;
use crate::model::{PACKAGE_SCENARIO, Run};
use crate::text::clip;
use crate::tr;

pub fn render_try(run: &Run) -> String {
    let mut page = Page::default();
    for step in run.scenarios.iter().flat_map(|scenario| &scenario.conversation) {
        for hook in &step.hooks {
            page.heading(hook.event_name());
            page.data("payload", &clip(&hook.payload, 1000));
            show_hook(&mut page, hook, true);
            page.blank();
        }
        page.heading(&tr!("Calls to the engine"));
        show_calls(&mut page, step);
        page.blank();
        page.heading(&tr!("The model saw"));
        if step.seen.is_empty() {
            page.paragraph("  ", &model_view(step, None));
        } else if let Some(why) = &step.blocked {
            page.field("blocked", why);
        }
        for seen in &step.seen {
            page.verbatim("  ", &seen.framed);
        }
    }
    let unplayed = run.scenarios.iter().all(|scenario| scenario.conversation.is_empty());
    let mut notable: Vec<_> = run.results.iter().filter(|finding| finding.is_broken()).collect();
    if unplayed && notable.is_empty() {
        // The scenario's most severe finding says why nothing was played.
        let of_scenario = run.results.iter().filter(|finding| finding.scenario != PACKAGE_SCENARIO);
        notable.extend(of_scenario.rev().max_by_key(|finding| finding.verdict));
    }
    for finding in notable {
        page.blank();
        let title = finding.translated_title().map(|title| format!(": {title}")).unwrap_or_default();
        page.heading(&format!("{}[{}]{title}", finding.verdict.label(), finding.rule));
        page.paragraph("  ", &finding.message);
        show_cause(&mut page, finding);
    }
    page.0
}
