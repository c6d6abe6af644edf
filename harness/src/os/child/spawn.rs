//! The start of a child process, and the pipes or sockets that connect it to the harness.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{self, Command, ExitStatus, Stdio};

/// How the standard streams of a child are connected to the harness.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wiring {
    /// Each of the three streams is a pipe.
    Pipes,
    /// Each of the three streams is a socket, as when Node starts a child.
    Sockets,
    /// Stdin is `/dev/null`. Stdout and stderr are pipes.
    NoInput,
    /// Stdin and stdout are pipes. Stderr is the stderr of the harness.
    InheritedStderr,
    /// Stdin is a two-way socket, on which the child also writes [`Stream::Channel`]. Stderr is merged into stdout.
    Channel,
}

/// A stream on which a child writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    /// The socket of [`Wiring::Channel`].
    Channel,
}

/// The reason why a child did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The machine has no pipes, processes or memory left.
    #[error(transparent)]
    Machine(#[from] io::Error),
    /// The program cannot be run, for example because it does not exist.
    #[error(transparent)]
    Program(io::Error),
}

impl From<StartError> for io::Error {
    fn from(error: StartError) -> Self {
        match error {
            StartError::Machine(cause) | StartError::Program(cause) => cause,
        }
    }
}

/// A process that has started, with the harness's end of each of its streams.
pub struct Spawned {
    /// The child's stdin. Dropping the file closes the stream.
    pub input: Option<File>,
    pub(super) outputs: Vec<(Stream, File)>,
    pub(super) process: process::Child,
}

impl Spawned {
    /// Starts `command` as the leader of a new process group.
    pub fn start(command: &mut Command, wiring: Wiring) -> Result<Self, StartError> {
        let input = connect_input(command, wiring)?;
        let mut outputs = connect_outputs(command, wiring)?;
        if wiring == Wiring::Channel
            && let Some(socket) = &input
        {
            outputs.push((Stream::Channel, socket.try_clone()?));
        }
        let spawned = command.process_group(0).spawn();
        // The command holds the child's ends of the streams. While it does, the end of the output cannot be seen.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        match spawned {
            Ok(process) => Ok(Self { input, outputs, process }),
            Err(cause) if matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::OutOfMemory) => {
                Err(StartError::Machine(cause))
            }
            Err(cause) => Err(StartError::Program(cause)),
        }
    }

    /// Closes stdin, passes each line of stdout to `on_line`, and then waits for the exit. There is no deadline.
    pub fn read_until_exit(self, mut on_line: impl FnMut(&[u8])) -> io::Result<ExitStatus> {
        let Self { input, outputs, mut process } = self;
        drop(input);
        if let Some((_, stdout)) = outputs.into_iter().find(|(stream, _)| *stream == Stream::Stdout) {
            for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
                on_line(&line);
            }
        }
        process.wait()
    }
}

/// Sets the child's stdin, and returns the harness's end of it.
fn connect_input(command: &mut Command, wiring: Wiring) -> io::Result<Option<File>> {
    if wiring == Wiring::NoInput {
        command.stdin(Stdio::null());
        return Ok(None);
    }
    let (reader, writer) = if matches!(wiring, Wiring::Sockets | Wiring::Channel) { socket_pair()? } else { pipe()? };
    command.stdin(reader);
    Ok(Some(writer.into()))
}

/// Sets the child's stdout and stderr, and returns the harness's ends of them.
fn connect_outputs(command: &mut Command, wiring: Wiring) -> io::Result<Vec<(Stream, File)>> {
    let connect = if wiring == Wiring::Sockets { socket_pair } else { pipe };
    let (stdout_reader, stdout_writer) = connect()?;
    let mut outputs = vec![(Stream::Stdout, stdout_reader.into())];
    match wiring {
        Wiring::InheritedStderr => {
            command.stderr(Stdio::inherit());
        }
        Wiring::Channel => {
            command.stderr(stdout_writer.try_clone()?);
        }
        Wiring::Pipes | Wiring::Sockets | Wiring::NoInput => {
            let (stderr_reader, stderr_writer) = connect()?;
            command.stderr(stderr_writer);
            outputs.push((Stream::Stderr, stderr_reader.into()));
        }
    }
    command.stdout(stdout_writer);
    Ok(outputs)
}

fn pipe() -> io::Result<(OwnedFd, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    Ok((reader.into(), writer.into()))
}

fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let (reader, writer) = UnixStream::pair()?;
    Ok((reader.into(), writer.into()))
}
