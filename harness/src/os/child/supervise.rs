//! A supervised child process.
//!
//! The exit of a process and the end of its output are separate events, because a background process that it started
//! can keep the streams open.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process, kill_process_group};

use super::reading::StreamReader;
use super::{Reading, Spawned, StartError, Stream, Wiring};
use crate::os::{lock, value_or_panic};

/// The longest wait for a reader thread to get a core and pass on output that has already been written.
const MAX_READER_DELAY: Duration = Duration::from_secs(10);

/// How a child is connected and read. [`Stream::Channel`] is always read in lines and without a limit.
#[derive(Debug, Clone, Copy)]
pub struct ChildOptions {
    pub wiring: Wiring,
    pub stdout: Reading,
    pub stderr: Reading,
    /// The most bytes that are read from stdout, and also from stderr. A child that prints this much has flooded.
    pub flood_bytes: Option<usize>,
}

/// Something that a child did.
pub enum ChildEvent {
    /// A chunk or a line has arrived.
    Output(Stream, Vec<u8>),
    /// A stream has reached the flood limit. It is closed next.
    Flooded,
    Closed(Stream),
    Exited(ExitStatus),
}

/// The reason why a wait for output has brought none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoOutput {
    TimedOut,
    Closed,
}

/// A running child. Dropping it closes its stdin, but does not end the process: the owner decides how to do that.
pub struct Child {
    pid: Pid,
    input: Option<Sender<Vec<u8>>>,
    events: Receiver<ChildEvent>,
    exit_watcher: Option<JoinHandle<io::Result<ExitStatus>>>,
    tail: Arc<Mutex<VecDeque<String>>>,
    /// The output that arrived during a wait and has not been taken yet, for each [`Stream`].
    unread: [VecDeque<Vec<u8>>; 3],
    open_streams: Vec<Stream>,
    /// The harness's ends of the output streams. Each one is owned by its reader thread.
    output_files: Vec<Weak<File>>,
    has_flooded: bool,
    status: Option<ExitStatus>,
}

impl ChildOptions {
    /// Returns the options for plain output, which is read in chunks up to `flood_bytes` on each stream.
    pub fn chunks(wiring: Wiring, flood_bytes: usize) -> Self {
        Self { wiring, stdout: Reading::Chunks, stderr: Reading::Chunks, flood_bytes: Some(flood_bytes) }
    }
}

impl Child {
    /// Starts `command`, with one thread for each stream and one that waits for the exit.
    pub fn start(command: &mut Command, options: ChildOptions) -> Result<Self, StartError> {
        let Spawned { input, outputs, mut process } = Spawned::start(command, options.wiring)?;
        let pid = Pid::from_child(&process);
        let input = input.map(write_in_background);
        let (sender, events) = mpsc::channel();
        let tail = Arc::default();
        let mut open_streams = Vec::new();
        let mut output_files = Vec::new();
        for (stream, file) in outputs {
            let file = Arc::new(file);
            output_files.push(Arc::downgrade(&file));
            let (reading, flood_bytes) = match stream {
                Stream::Stdout => (options.stdout, options.flood_bytes),
                Stream::Stderr => (options.stderr, options.flood_bytes),
                Stream::Channel => (Reading::ALL_LINES, None),
            };
            let reader = StreamReader { stream, reading, flood_bytes, events: sender.clone(), tail: Arc::clone(&tail) };
            thread::spawn(move || reader.run(file));
            open_streams.push(stream);
        }
        let exit_watcher = thread::spawn(move || {
            let status = process.wait()?;
            // Sending fails only when the owner has dropped the child.
            let _ = sender.send(ChildEvent::Exited(status));
            Ok(status)
        });
        Ok(Self {
            pid,
            input,
            events,
            exit_watcher: Some(exit_watcher),
            tail,
            unread: Default::default(),
            open_streams,
            output_files,
            has_flooded: false,
            status: None,
        })
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    /// Queues `bytes` for the child's stdin, and never blocks. A child that does not read them causes no error.
    pub fn send(&self, bytes: impl Into<Vec<u8>>) {
        if let Some(input) = &self.input {
            let _ = input.send(bytes.into());
        }
    }

    /// Closes the child's stdin after the queued bytes.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Returns the next event, or `None` if the deadline passes or no event can come any more.
    pub fn next_event(&mut self, deadline: Instant) -> Option<ChildEvent> {
        let event = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()?;
        match &event {
            ChildEvent::Output(..) => {}
            ChildEvent::Flooded => self.has_flooded = true,
            ChildEvent::Closed(stream) => self.open_streams.retain(|open| open != stream),
            ChildEvent::Exited(status) => self.status = Some(*status),
        }
        Some(event)
    }

    /// Collects events until `is_done` holds. Returns false if the deadline passes first.
    pub fn wait_until(&mut self, deadline: Instant, is_done: impl Fn(&Self) -> bool) -> bool {
        while !is_done(self) {
            match self.next_event(deadline) {
                Some(ChildEvent::Output(stream, bytes)) => self.unread[stream as usize].push_back(bytes),
                Some(_) => {}
                None => return false,
            }
        }
        true
    }

    /// Collects the rest of the output. Returns false if a process still holds a stream open after `grace`.
    pub fn drain(&mut self, grace: Duration) -> bool {
        if self.wait_until(Instant::now() + grace, Self::is_output_closed) {
            return true;
        }
        // On a busy machine the readers may only be late, so the kernel is asked whether anyone can still write.
        let is_held = self.output_files.iter().filter_map(Weak::upgrade).any(|file| has_writer(&file));
        !is_held && self.wait_until(Instant::now() + MAX_READER_DELAY, Self::is_output_closed)
    }

    /// Takes the next line or chunk of `stream`, and waits for it if necessary.
    pub fn next_output(&mut self, stream: Stream, deadline: Instant) -> Result<Vec<u8>, NoOutput> {
        let index = stream as usize;
        if !self.wait_until(deadline, |child| !child.unread[index].is_empty() || !child.open_streams.contains(&stream))
        {
            return Err(NoOutput::TimedOut);
        }
        self.unread[index].pop_front().ok_or(NoOutput::Closed)
    }

    /// Returns the chunks of `stream` that the waits have collected so far.
    pub fn collected(&self, stream: Stream) -> Vec<u8> {
        self.unread[stream as usize].iter().map(Vec::as_slice).collect::<Vec<_>>().concat()
    }

    /// Returns the last lines of the stream that is read with [`Reading::Tail`].
    pub fn tail(&self) -> Vec<String> {
        lock(&self.tail).iter().cloned().collect()
    }

    /// Returns the exit status, if a wait has seen the exit.
    pub fn status(&self) -> Option<ExitStatus> {
        self.status
    }

    /// Whether a wait has seen the end of every output stream.
    pub fn is_output_closed(&self) -> bool {
        self.open_streams.is_empty()
    }

    /// Whether a wait has seen a stream reach the flood limit.
    pub fn has_flooded(&self) -> bool {
        self.has_flooded
    }

    /// Sends `signal` to the child alone, unless the child has exited.
    pub fn signal(&self, signal: Signal) {
        if self.status.is_none() && self.exit_watcher.as_ref().is_some_and(|watcher| !watcher.is_finished()) {
            // The child may exit at this very moment.
            let _ = kill_process(self.pid, signal);
        }
    }

    /// Sends `signal` to the child's process group.
    pub fn signal_group(&self, signal: Signal) {
        // The call fails if the group is empty, which is the usual case.
        let _ = kill_process_group(self.pid, signal);
    }

    /// Kills the child alone, and waits for its exit.
    pub fn kill(&mut self) -> io::Result<ExitStatus> {
        self.signal(Signal::KILL);
        if let Some(watcher) = self.exit_watcher.take() {
            self.status = Some(value_or_panic(watcher.join())?);
        }
        self.status.ok_or_else(|| io::Error::other("the exit status of the process is not known"))
    }

    /// Kills the child's process group, and waits for the exit of the child.
    pub fn kill_group(&mut self) {
        self.signal_group(Signal::KILL);
        // The status of a killed process says nothing.
        let _ = self.kill();
    }
}

/// Whether any process still has the other end of this pipe or socket open.
fn has_writer(file: &File) -> bool {
    let mut polled = [PollFd::new(file, PollFlags::IN)];
    let no_wait = Timespec { tv_sec: 0, tv_nsec: 0 };
    poll(&mut polled, Some(&no_wait)).is_err() || !polled[0].revents().contains(PollFlags::HUP)
}

/// Starts a thread that writes to `input` whatever is sent to it, and closes `input` when the sender is dropped.
fn write_in_background(mut input: File) -> Sender<Vec<u8>> {
    let (sender, queue) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || {
        for bytes in queue {
            if input.write_all(&bytes).is_err() {
                return;
            }
        }
    });
    sender
}
