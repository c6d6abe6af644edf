//! The processes that a step leaves: a promised worker, which is awaited, and orphans.

use std::collections::HashSet;
use std::time::Duration;

use rustix::process::Pid;

use super::PlayContext;
use crate::engine::Rsrs;
use crate::model::EndOfTurn;
use crate::model::Mode;
use crate::os::processes::{descends_from_us, is_our_child};
use crate::text::clip;

/// How long a process that was just killed or told to end may take to go.
const ORPHAN_GRACE: Duration = Duration::from_millis(1000);
/// How long a step waits for a promised background worker, so that its calls are not taken for the next step's.
const WORKER_GRACE: Duration = Duration::from_secs(25);
/// The same for a worker that captures the turn, which may wait for a stalled server several times.
const CAPTURE_GRACE: Duration = Duration::from_secs(60);

pub struct Leftovers<'a> {
    context: &'a PlayContext<'a>,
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

    pub fn await_worker(&self) {
        let PlayContext { process_tree, promises, .. } = self.context;
        if self.may_have_worker() {
            process_tree.lingering(WORKER_GRACE, |pid, _| !is_our_child(pid) && !self.reported.contains(&pid));
        } else if promises.capture {
            process_tree.lingering(CAPTURE_GRACE, |pid, _| !descends_from_us(pid) && !self.reported.contains(&pid));
        }
    }

    /// Their command lines.
    pub fn new_orphans(&mut self) -> Vec<String> {
        let PlayContext { mode, process_tree, on_step, .. } = self.context;
        // What a hook leaves behind is adopted by the keeper, so all that is still ours is a running host's.
        let of_host = |pid| mode.has_host_process() && descends_from_us(pid);
        let is_new = |pid, _: &str| !self.reported.contains(&pid) && !of_host(pid);
        if process_tree.lingering(Duration::ZERO, is_new).is_empty() {
            return Vec::new();
        }
        on_step(true);
        let orphans = process_tree.lingering(ORPHAN_GRACE, is_new);
        self.reported.extend(orphans.iter().map(|(pid, _)| *pid));
        let commands = orphans.iter().map(|(_, command)| clip(&Rsrs::disguise(command), 300));
        commands.filter(|command| command == "rsrs" || !self.may_have_worker()).collect()
    }
}
