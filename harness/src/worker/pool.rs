//! The pool that runs workers side by side.
//!
//! The pool limits the number of workers that need a core. A worker whose processes are all waiting does not count.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::spawn::spawn;
use super::{Job, MachineFault, Work, WorkerMessage};
use crate::model::Transcript;
use crate::os::child::Spawned;

/// The most workers at once, including those that wait. This limits memory and open files.
const MAX_WORKERS: usize = 64;
const INTERRUPT_CHECK_EVERY: Duration = Duration::from_millis(100);
const NO_RESULT: &str = "the worker ended without a result";

/// The result of a job that plays a scenario.
pub struct Played {
    pub transcript: Result<Transcript, String>,
    pub took: Duration,
}

/// The running workers. A `Tag` is the caller's own value, which comes back with the result of its job.
pub struct Pool<'a, Tag> {
    /// How many workers may need a core at once.
    jobs: usize,
    interrupted: &'a AtomicBool,
    running: HashMap<WorkerId, Worker<Tag>>,
    /// The workers that were told to stop, and are still cleaning up.
    cancelled: HashSet<WorkerId>,
    next_id: WorkerId,
    sender: Sender<(WorkerId, WorkerEvent)>,
    events: Receiver<(WorkerId, WorkerEvent)>,
}

type WorkerId = u64;

enum WorkerEvent {
    Message(WorkerMessage),
    Ended,
}

struct Worker<Tag> {
    tag: Tag,
    /// The worker's stdin. Closing it tells the worker to stop.
    stdin: Option<File>,
    began: Instant,
    needs_core: bool,
    /// Whether the worker counts even while it waits. A real host does, because it uses much memory and CPU time.
    is_heavy: bool,
    scratch: PathBuf,
    transcript: Option<Transcript>,
    answer: Option<Value>,
    failure: Option<String>,
}

impl<'a, Tag> Pool<'a, Tag> {
    pub fn new(jobs: usize, interrupted: &'a AtomicBool) -> Self {
        let (sender, events) = mpsc::channel();
        Self { jobs, interrupted, running: HashMap::new(), cancelled: HashSet::new(), next_id: 0, sender, events }
    }

    /// Starts jobs from `next_job` whenever there is room, and returns the next one that finishes.
    ///
    /// Returns `None` when no job is left or the run was interrupted. No worker is running then.
    pub fn next_played(
        &mut self,
        next_job: impl FnMut() -> Option<(Tag, Job)>,
    ) -> Result<Option<(Tag, Played)>, MachineFault> {
        let Some(worker) = self.next_ended(next_job)? else { return Ok(None) };
        let transcript = job_result(worker.transcript, worker.failure);
        Ok(Some((worker.tag, Played { transcript, took: worker.began.elapsed() })))
    }

    /// Stops the jobs whose tag is `unwanted`, and returns those tags.
    pub fn cancel(&mut self, unwanted: impl Fn(&Tag) -> bool) -> Vec<Tag> {
        let mut tags = Vec::new();
        // Dropping a worker closes its stdin, which stops it.
        for (id, worker) in self.running.extract_if(|_, worker| unwanted(&worker.tag)) {
            self.cancelled.insert(id);
            tags.push(worker.tag);
        }
        tags
    }

    fn next_ended(
        &mut self,
        mut next_job: impl FnMut() -> Option<(Tag, Job)>,
    ) -> Result<Option<Worker<Tag>>, MachineFault> {
        loop {
            let interrupted = self.interrupted.load(Ordering::Relaxed);
            if interrupted {
                self.stop_all();
            }
            while !interrupted
                && self.has_room()
                && let Some((tag, job)) = next_job()
            {
                self.start(tag, &job)?;
            }
            if self.running.is_empty() {
                return Ok(None);
            }
            let Ok((id, event)) = self.events.recv_timeout(INTERRUPT_CHECK_EVERY) else { continue };
            match event {
                WorkerEvent::Message(message) => {
                    if let Some(worker) = self.running.get_mut(&id) {
                        worker.handle(message)?;
                    }
                }
                WorkerEvent::Ended => {
                    self.cancelled.remove(&id);
                    let ended = self.running.remove(&id);
                    if ended.is_some() && !interrupted {
                        return Ok(ended);
                    }
                }
            }
        }
    }

    fn has_room(&self) -> bool {
        let busy = self.running.values().filter(|worker| worker.is_heavy || worker.needs_core).count();
        busy < self.jobs && self.running.len() < MAX_WORKERS.max(self.jobs)
    }

    fn start(&mut self, tag: Tag, job: &Job) -> Result<(), MachineFault> {
        let id = self.next_id;
        self.next_id += 1;
        let mut worker = Worker {
            tag,
            stdin: None,
            began: Instant::now(),
            needs_core: true,
            is_heavy: matches!(&job.work, Work::Play(play) if play.mode.is_heavy()),
            scratch: job.boundary.scratch.clone(),
            transcript: None,
            answer: None,
            failure: None,
        };
        // The thread starts before the process, so that no worker is left unwatched if the system refuses the thread.
        let (process_sender, process_receiver) = mpsc::channel();
        let events = self.sender.clone();
        thread::Builder::new()
            .spawn(move || relay_events(&process_receiver, id, &events))
            .map_err(|_| MachineFault::TooFewProcesses)?;
        match spawn(job) {
            Ok(mut process) => {
                worker.stdin = process.input.take();
                let _ = process_sender.send(process);
            }
            Err(cause) => worker.handle(WorkerMessage::Failed(format!("cannot start a worker: {cause}")))?,
        }
        self.running.insert(id, worker);
        Ok(())
    }

    /// Tells every running worker to stop.
    fn stop_all(&mut self) {
        for worker in self.running.values_mut() {
            worker.stdin = None;
        }
    }
}

impl Pool<'_, ()> {
    /// Runs a job that is a host task, and returns the worker's answer. Returns `None` if the run was interrupted.
    pub fn answer(&mut self, job: Job) -> Result<Option<Value>, String> {
        let mut only_job = Some(((), job));
        match self.next_ended(|| only_job.take()) {
            Ok(Some(worker)) => job_result(worker.answer, worker.failure).map(Some),
            Ok(None) => Ok(None),
            Err(fault) => Err(fault.to_string()),
        }
    }
}

impl<Tag> Drop for Pool<'_, Tag> {
    /// Stops the workers that are still running, and waits until they have cleaned up.
    fn drop(&mut self) {
        self.stop_all();
        self.cancelled.extend(self.running.keys());
        while !self.cancelled.is_empty()
            && let Ok((id, event)) = self.events.recv()
        {
            if matches!(event, WorkerEvent::Ended) {
                self.cancelled.remove(&id);
            }
        }
    }
}

impl<Tag> Worker<Tag> {
    /// Records a message of this worker. Returns an error if the message shows a fault of the machine.
    fn handle(&mut self, message: WorkerMessage) -> Result<(), MachineFault> {
        match message {
            WorkerMessage::Working => self.needs_core = true,
            WorkerMessage::Waiting => self.needs_core = false,
            WorkerMessage::Done(transcript) => {
                self.transcript = Some(*transcript);
                self.needs_core = false;
            }
            WorkerMessage::Answered(answer) => self.answer = Some(answer),
            WorkerMessage::Failed(why) => match MachineFault::behind(&why, &self.scratch) {
                Some(fault) => return Err(fault),
                None => self.failure = Some(why),
            },
            WorkerMessage::Fault(fault) => return Err(fault),
        }
        Ok(())
    }
}

/// Returns what a worker sent as its result. A failure overrides the result, because cleaning up can fail afterwards.
fn job_result<T>(result: Option<T>, failure: Option<String>) -> Result<T, String> {
    match failure {
        Some(why) => Err(why),
        None => result.ok_or_else(|| NO_RESULT.to_owned()),
    }
}

/// Waits for a worker's process, and passes on its messages until it has ended. No process comes if the start failed.
fn relay_events(process: &Receiver<Spawned>, id: WorkerId, events: &Sender<(WorkerId, WorkerEvent)>) {
    // Sending fails only when the pool has been dropped. The exit status adds nothing to the messages.
    if let Ok(process) = process.recv() {
        let _ = process.read_until_exit(|line| {
            if let Ok(message) = serde_json::from_slice(line) {
                let _ = events.send((id, WorkerEvent::Message(message)));
            }
        });
    }
    let _ = events.send((id, WorkerEvent::Ended));
}
