//! The processes that remain after a step. A promised background worker is awaited, and the others are orphans.

use std::collections::HashSet;
use std::time::Duration;

use rustix::process::Pid;

use super::{Activity, PlayContext};
use crate::engine::Rsrs;
use crate::model::{EndOfTurn, Mode};
use crate::os::processes::{descends_from_us, is_our_child};
use crate::text::clip;

/// How long a process may take to end after it was killed or told to end.
const ORPHAN_GRACE: Duration = Duration::from_millis(1000);
/// How long a step waits for a promised background worker, so that its calls do not count for the next step.
const WORKER_GRACE: Duration = Duration::from_secs(25);
/// How long a step waits for a worker that captures the turn. Such a worker may wait for a stalled server several
/// times.
const CAPTURE_GRACE: Duration = Duration::from_secs(60);

pub struct Leftovers<'a> {
    context: &'a PlayContext<'a>,
    /// The orphans that earlier steps have reported.
    reported: HashSet<Pid>,
}

impl<'a> Leftovers<'a> {
    pub fn new(context: &'a PlayContext<'a>) -> Self {
        Self { context, reported: HashSet::new() }
    }

    /// Whether the plugin may keep a process of its own running after the turn.
    fn may_have_worker(&self) -> bool {
        *self.context.mode == Mode::Driver && self.context.promises.end_of_turn == EndOfTurn::Background
    }

    /// Waits for the plugin's background worker to end, if the plugin promises one.
    pub fn await_worker(&self) {
        let PlayContext { process_tree, promises, .. } = self.context;
        if self.may_have_worker() {
            process_tree.remaining_after(WORKER_GRACE, |pid, _| !is_our_child(pid) && !self.reported.contains(&pid));
        } else if promises.capture {
            process_tree
                .remaining_after(CAPTURE_GRACE, |pid, _| !descends_from_us(pid) && !self.reported.contains(&pid));
        }
    }

    /// Returns the command lines of the orphans that have not been reported yet.
    pub fn new_orphans(&mut self) -> Vec<String> {
        let PlayContext { mode, process_tree, on_activity, .. } = self.context;
        // The supervisor adopts what a hook leaves behind. So a process that still descends from this one is part of a
        // running host.
        let belongs_to_host = |pid| mode.has_host_process() && descends_from_us(pid);
        let is_new = |pid, _: &str| !self.reported.contains(&pid) && !belongs_to_host(pid);
        if process_tree.remaining_after(Duration::ZERO, is_new).is_empty() {
            return Vec::new();
        }
        on_activity(Activity::Waiting);
        let orphans = process_tree.remaining_after(ORPHAN_GRACE, is_new);
        self.reported.extend(orphans.iter().map(|(pid, _)| *pid));
        let commands = orphans.iter().map(|(_, command)| clip(&Rsrs::disguise(command), 300));
        commands.filter(|command| command == "rsrs" || !self.may_have_worker()).collect()
    }
}
