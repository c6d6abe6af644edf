//! Plays a queue of scenarios in the pool, and tells what is found as soon as it is certain.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use super::pending_scenario::PendingScenario;
use super::{PluginUnderTest, RunError};
use crate::model::Finding;
use crate::worker::{Pool, machine};

/// If the plugin has to be stopped at once in this many scenarios, and works in none, the others are not played.
/// Each of them would take a whole timeout.
const GIVE_UP_AFTER: usize = 4;

pub enum Progress<'a> {
    Planned(usize),
    Finished(&'a str),
    /// A failure or a warning that is not in the baseline.
    Found(&'a PluginUnderTest, &'a Finding),
    /// This many scenarios are played again, one working at a time.
    Confirming(usize),
}

pub type Listener<'a> = &'a dyn Fn(Progress);

#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    pub jobs: usize,
    pub interrupted: &'a AtomicBool,
    pub listener: Listener<'a>,
}

impl Schedule<'_> {
    /// Plays each scenario until it is complete. After a failure under `fail_fast`, that plugin's others come back unplayed.
    pub fn play<'a>(&self, queue: Vec<PendingScenario<'a>>) -> Result<Vec<PendingScenario<'a>>, RunError> {
        let mut queue = VecDeque::from(queue);
        let mut pool = Pool::new(self.jobs, self.interrupted);
        let mut done: Vec<PendingScenario> = Vec::new();
        while let Some((mut pending, played)) =
            pool.next_played(|| queue.pop_front().map(PendingScenario::with_next_job))?
        {
            pending.add_play(played);
            if !pending.has_passed() {
                // A hook that cannot start a process usually hides that error, so the machine is checked here.
                machine::check_processes()?;
            }
            if !pending.is_complete() {
                queue.push_front(pending);
                continue;
            }
            let under_test = pending.under_test();
            let is_its_own = |other: &PendingScenario| other.is_for(under_test);
            let ends_plugin = self.announce(&pending);
            done.push(pending);
            let mut own = done.iter().filter(|other| is_its_own(other));
            let gives_up = own.clone().count() >= GIVE_UP_AFTER && own.all(|other| other.stopped_at_once);
            if ends_plugin || gives_up {
                let (rest, others): (VecDeque<_>, _) = queue.into_iter().partition(is_its_own);
                queue = others;
                if ends_plugin {
                    done.extend(rest.into_iter().chain(pool.cancel(is_its_own)));
                } else {
                    done.extend(rest.into_iter().map(PendingScenario::given_up));
                }
            }
        }
        if self.interrupted.load(Ordering::Relaxed) { Err(RunError::Interrupted) } else { Ok(done) }
    }

    /// Tells the listener about a complete scenario. Returns whether it ends the run of its plugin.
    fn announce(&self, pending: &PendingScenario) -> bool {
        (self.listener)(Progress::Finished(pending.id()));
        if pending.has_passed() || !pending.is_certain() {
            return false;
        }
        let findings = pending.final_findings();
        for finding in findings.iter().filter(|finding| pending.options().is_news(finding)) {
            (self.listener)(Progress::Found(pending.under_test(), finding));
        }
        findings.iter().any(|finding| pending.options().stops_at(finding))
    }
}
