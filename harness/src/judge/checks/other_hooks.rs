//! The check on hooks for events outside a turn, such as PreCompact and SessionEnd.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::objection::is_crash;
use crate::model::{Delivery, Ending, Event};
use crate::text::{quote, seconds};

pub fn behave(played: PlayedStep) -> Checked {
    let observed = &played.record().observed;
    if observed.other_hooks.is_empty() {
        return Err(CheckResult::NotApplicable("the plugin has no hook on these events".to_owned()));
    }
    for hook in &observed.other_hooks {
        let what = match &hook.output.ending {
            ending if ending.overran() => format!("ran into the host's limit of {}", seconds(hook.limit_ms)),
            Ending::Exit(code @ 1..)
                if !hook.is_exit_code_accepted.unwrap_or(*code == 2) || is_crash(&hook.output.stderr) =>
            {
                format!("failed: exit {code}")
            }
            Ending::Exit(_) => match &hook.misread {
                Some(loss) => format!("objected, so {loss}"),
                None => continue,
            },
            ending => format!("failed: {ending}"),
        };
        let message = format!("the {} hook {what}", hook.event_name());
        return Err(CheckResult::wrong(message, "a hook that ends in time, and lets the session go on").on(hook.event));
    }
    if let Some(Delivery::Blocked(reason)) = &observed.compaction {
        let name = played.criteria.host.hooks().map_or("PreCompact", |host| host.event_name(Event::PreCompact));
        let message = format!("the {name} hook cancelled each of three tries to compact: {}", quote(reason));
        return Err(CheckResult::wrong(message, "a compaction").on(Event::PreCompact));
    }
    Ok(())
}
