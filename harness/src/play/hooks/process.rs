//! Running one hook process with a host's habits. Its exit and the end of its output are separate events.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::host::{Behaviour, Finish, Launch, OnTimeout};
use crate::model::{Ending, Output};
use crate::play::limits::{FLOOD_BYTES, MAX_WAIT_MS};

const MAX_WAIT: Duration = Duration::from_millis(MAX_WAIT_MS);
/// Hosts that do not wait for the pipes still take what was written before the exit.
const DRAIN: Duration = Duration::from_millis(250);
const TERM_TO_KILL: Duration = Duration::from_millis(100);

enum News {
    Printed(usize, Vec<u8>),
    Closed,
    Exited(ExitStatus),
}

struct Running {
    pid: Pid,
    news: Receiver<News>,
    printed: [Vec<u8>; 2],
    open_streams: u8,
    status: Option<ExitStatus>,
}

/// `limit_ms` is the time that a hook has, given what it has printed.
pub fn run(
    launch: &Launch,
    payload: &str,
    limit_ms: &dyn Fn(&str) -> u64,
    behaviour: &Behaviour,
) -> io::Result<Output> {
    let mut running = match start(launch, payload, behaviour.socket_stdio)? {
        Ok(running) => running,
        Err(cause) => {
            let ending = Ending::NotStarted(format!("{}: {cause}", launch.argv[0]));
            return Ok(Output { ending, stdout: String::new(), stderr: String::new() });
        }
    };
    let ending = running.supervise(limit_ms, behaviour);
    let [stdout, stderr] = running.printed.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Output { ending, stdout, stderr })
}

/// The outer error is the harness's; the inner one is the plugin's.
fn start(launch: &Launch, payload: &str, sockets: bool) -> io::Result<io::Result<Running>> {
    let channel = || -> io::Result<(OwnedFd, OwnedFd)> {
        if sockets {
            UnixStream::pair().map(|(read, write)| (read.into(), write.into()))
        } else {
            io::pipe().map(|(read, write)| (read.into(), write.into()))
        }
    };
    let ((its_stdin, stdin), (stdout, its_stdout), (stderr, its_stderr)) = (channel()?, channel()?, channel()?);
    let spawned = launch.command().stdin(its_stdin).stdout(its_stdout).stderr(its_stderr).process_group(0).spawn();
    let mut child = match spawned {
        Ok(child) => child,
        Err(cause) if matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::OutOfMemory) => {
            return Err(cause);
        }
        Err(cause) => return Ok(Err(cause)),
    };
    let (pid, payload, (sender, news)) = (Pid::from_child(&child), payload.to_owned(), mpsc::channel());
    // A hook that never reads its stdin is its own business.
    thread::spawn(move || File::from(stdin).write_all(payload.as_bytes()));
    for (index, stream) in [stdout, stderr].into_iter().enumerate() {
        let sender = sender.clone();
        thread::spawn(move || relay(index, stream.into(), &sender));
    }
    thread::spawn(move || child.wait().map(|status| sender.send(News::Exited(status))));
    Ok(Ok(Running { pid, news, printed: Default::default(), open_streams: 2, status: None }))
}

fn relay(index: usize, stream: File, sender: &Sender<News>) {
    let (mut stream, mut buffer) = (stream.take(FLOOD_BYTES as u64), [0; 16 << 10]);
    while let Ok(length @ 1..) = stream.read(&mut buffer) {
        // Once the hook is over, nobody listens; a child that still prints must not block or die of it.
        let _ = sender.send(News::Printed(index, buffer[..length].to_vec()));
    }
    let _ = sender.send(News::Closed);
}

impl Running {
    fn supervise(&mut self, limit_ms: &dyn Fn(&str) -> u64, behaviour: &Behaviour) -> Ending {
        let (began, needs_closed_pipes) = (Instant::now(), behaviour.finish == Finish::ExitAndClosedPipes);
        let done =
            |hook: &Self| hook.flooded() || (hook.status.is_some() && (hook.open_streams == 0 || !needs_closed_pipes));
        self.wait(Duration::from_millis(limit_ms("")).min(MAX_WAIT), done);
        let limit = Duration::from_millis(limit_ms(&String::from_utf8_lossy(&self.printed[0])));
        let finished = self.wait(limit.min(MAX_WAIT).saturating_sub(began.elapsed()), done);
        match self.status {
            _ if self.flooded() => self.end(OnTimeout::KillGroup, Ending::Flooded),
            Some(status) if finished => {
                let held = !self.wait(DRAIN, |hook| hook.open_streams == 0);
                if behaviour.kills_group_after_exit || (held && behaviour.finish == Finish::ExitThenEndHolders) {
                    self.signal_group(Signal::KILL);
                }
                status.into()
            }
            _ if limit > MAX_WAIT => self.end(OnTimeout::KillGroup, Ending::Abandoned),
            Some(_) => self.end(behaviour.on_timeout, Ending::PipesHeld),
            None => self.end(behaviour.on_timeout, Ending::TimedOut),
        }
    }

    fn end(&self, how: OnTimeout, ending: Ending) -> Ending {
        match how {
            OnTimeout::TermShellOnly if self.status.is_none() => drop(kill_process(self.pid, Signal::TERM)),
            OnTimeout::TermShellOnly => {}
            OnTimeout::KillGroup => self.signal_group(Signal::KILL),
            OnTimeout::TermThenKillGroup => {
                self.signal_group(Signal::TERM);
                thread::sleep(TERM_TO_KILL);
                self.signal_group(Signal::KILL);
            }
        }
        ending
    }

    fn signal_group(&self, signal: Signal) {
        // The group is usually empty by now.
        let _ = kill_process_group(self.pid, signal);
    }

    fn flooded(&self) -> bool {
        self.printed.iter().any(|bytes| bytes.len() >= FLOOD_BYTES)
    }

    /// Takes in news until `done` holds; false if `limit` passes first.
    fn wait(&mut self, limit: Duration, done: impl Fn(&Self) -> bool) -> bool {
        let deadline = Instant::now() + limit;
        while !done(self) {
            match self.news.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(News::Printed(index, bytes)) => self.printed[index].extend(bytes),
                Ok(News::Closed) => self.open_streams -= 1,
                Ok(News::Exited(status)) => self.status = Some(status),
                Err(_) => return false,
            }
        }
        true
    }
}
