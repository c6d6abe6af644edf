//! Runs workers side by side. Only work is bounded: a worker whose processes all wait gives up its place.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, ChildStdin};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::{Job, MachineFault, Work, WorkerMessage};
use crate::model::Transcript;

/// Bounds memory and open files however many scenarios wait.
const MAX_WORKERS: usize = 64;
const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Played {
    pub transcript: Result<Transcript, String>,
    pub took: Duration,
}

pub struct Pool<'a, Tag> {
    /// How many workers may need a core at once.
    jobs: usize,
    interrupted: &'a AtomicBool,
    running: HashMap<u64, Worker<Tag>>,
    started: u64,
    sender: Sender<(u64, Option<WorkerMessage>)>,
    notes: mpsc::Receiver<(u64, Option<WorkerMessage>)>,
}

struct Worker<Tag> {
    tag: Tag,
    /// Closing it tells the worker to give up.
    stdin: Option<ChildStdin>,
    began: Instant,
    working: bool,
    /// A real host needs a core for long, and much memory even while it waits.
    is_heavy: bool,
    scratch: PathBuf,
    result: Result<Transcript, String>,
}

impl<'a, Tag> Pool<'a, Tag> {
    pub fn new(jobs: usize, interrupted: &'a AtomicBool) -> Self {
        let (sender, notes) = mpsc::channel();
        Self { jobs, interrupted, running: HashMap::new(), started: 0, sender, notes }
    }

    /// Starts jobs from `next` as places come free, and returns the next one to finish.
    /// `None` when none is left or the run was interrupted; no worker is running then.
    pub fn next_played(
        &mut self,
        mut next: impl FnMut() -> Option<(Tag, Job)>,
    ) -> Result<Option<(Tag, Played)>, MachineFault> {
        loop {
            let interrupted = self.interrupted.load(Ordering::Relaxed);
            if interrupted {
                self.running.values_mut().for_each(|worker| worker.stdin = None);
            }
            while let Some((tag, job)) = (!interrupted && self.has_room()).then(&mut next).flatten() {
                self.start(tag, &job)?;
            }
            if self.running.is_empty() {
                return Ok(None);
            }
            let Ok((id, note)) = self.notes.recv_timeout(LOOK_EVERY) else { continue };
            let Some(worker) = self.running.get_mut(&id) else { continue };
            match note {
                Some(WorkerMessage::Working) => worker.working = true,
                Some(WorkerMessage::Waiting) => worker.working = false,
                Some(WorkerMessage::Done(transcript)) => (worker.result, worker.working) = (Ok(*transcript), false),
                Some(WorkerMessage::Answered(_)) => {}
                Some(WorkerMessage::Failed(why)) => match MachineFault::behind(&why, &worker.scratch) {
                    Some(fault) => return Err(fault),
                    None => worker.result = Err(why),
                },
                Some(WorkerMessage::Fault(fault)) => return Err(fault),
                None => {
                    let Some(Worker { tag, result, began, .. }) = self.running.remove(&id) else { continue };
                    if !interrupted {
                        return Ok(Some((tag, Played { transcript: result, took: began.elapsed() })));
                    }
                }
            }
        }
    }

    fn has_room(&self) -> bool {
        let working = self.running.values().filter(|worker| worker.is_heavy || worker.working).count();
        working < self.jobs && self.running.len() < MAX_WORKERS.max(self.jobs)
    }

    fn start(&mut self, tag: Tag, job: &Job) -> Result<(), MachineFault> {
        let (id, sender, began) = (self.started, self.sender.clone(), Instant::now());
        self.started += 1;
        let mut worker = Worker {
            tag,
            stdin: None,
            began,
            working: true,
            is_heavy: matches!(&job.work, Work::Play(play) if play.mode.is_heavy()),
            scratch: job.boundary.scratch.clone(),
            result: Err("the worker ended without a result".to_owned()),
        };
        // The thread comes first, so that no worker is left without one if the system refuses it.
        let (hand_over, started) = mpsc::channel();
        let relay = move || {
            if let Ok(child) = started.recv() {
                relay_notes(child, id, &sender);
            }
            sender.send((id, None))
        };
        thread::Builder::new().spawn(relay).map_err(|_| MachineFault::TooFewProcesses)?;
        match super::spawn(job) {
            Ok(mut child) => {
                worker.stdin = child.stdin.take();
                let _ = hand_over.send(child);
            }
            Err(cause) => {
                let _ = self.sender.send((id, Some(WorkerMessage::Failed(format!("cannot start a worker: {cause}")))));
            }
        }
        self.running.insert(id, worker);
        Ok(())
    }
}

/// Passes on a worker's notes until it has ended.
fn relay_notes(mut child: Child, id: u64, sender: &Sender<(u64, Option<WorkerMessage>)>) {
    if let Some(stdout) = child.stdout.take() {
        for line in BufReader::new(stdout).lines().map_while(Result::ok) {
            if let Ok(note) = serde_json::from_str(&line) {
                let _ = sender.send((id, Some(note)));
            }
        }
    }
    let _ = child.wait();
}

impl<Tag> Drop for Pool<'_, Tag> {
    /// Ends the workers that are still running, and waits until they have cleaned up.
    fn drop(&mut self) {
        self.running.values_mut().for_each(|worker| worker.stdin = None);
        while !self.running.is_empty() {
            match self.notes.recv() {
                Ok((id, None)) => drop(self.running.remove(&id)),
                Ok(_) => {}
                Err(_) => break,
            }
        }
    }
}
