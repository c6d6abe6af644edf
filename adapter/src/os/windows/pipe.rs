//! A pipe whose reads have a deadline. Windows cannot poll a pipe, so a thread reads it.

use std::io::{ErrorKind, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Instant;

/// The pieces that the thread has read. An empty one marks the end of the data.
pub struct Pipe(Receiver<Vec<u8>>);

impl Pipe {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        let (pieces, receiver) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let length = match source.read(&mut buffer) {
                    Ok(length) => length,
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    Err(_) => return,
                };
                if pieces.send(buffer[..length].to_vec()).is_err() || length == 0 {
                    return;
                }
            }
        });
        Self(receiver)
    }

    /// Appends the next data to `bytes` and returns its length, which is 0 at the end of the data.
    /// Returns `None` at the deadline and on an error.
    pub fn read(&self, bytes: &mut Vec<u8>, deadline: Instant) -> Option<usize> {
        let piece = self.0.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()?;
        bytes.extend(&piece);
        Some(piece.len())
    }
}
