//! A pipe whose reads have a deadline.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::process::termination_socket;

pub struct Pipe(Box<dyn AsFd>);

impl Pipe {
    pub fn new(source: impl AsFd + 'static) -> Self {
        Self(Box::new(source))
    }

    /// Appends the next data to `bytes` and returns its length, which is 0 at the end of the data.
    /// Returns `None` at the deadline, on a termination signal and on an error.
    pub fn read(&self, bytes: &mut Vec<u8>, deadline: Instant) -> Option<usize> {
        bytes.reserve(1 << 16);
        while readable(self.0.as_fd(), deadline) {
            match rustix::io::read(self.0.as_fd(), spare_capacity(bytes)) {
                Err(Errno::INTR | Errno::AGAIN) => {}
                result => return result.ok(),
            }
        }
        None
    }
}

/// Waits until `source` can be read. Returns false at the deadline and on a termination signal.
fn readable(source: BorrowedFd<'_>, deadline: Instant) -> bool {
    loop {
        let left = deadline.checked_duration_since(Instant::now());
        let Some(timeout) = left.and_then(|left| Timespec::try_from(left).ok()) else {
            return false;
        };
        let mut watched = vec![PollFd::new(&source, PollFlags::IN)];
        if let Some(signals) = termination_socket() {
            watched.push(PollFd::new(signals, PollFlags::IN));
        }
        match poll(&mut watched, Some(&timeout)) {
            Ok(ready) => return ready == 1 && !watched[0].revents().is_empty(),
            Err(Errno::INTR) => {}
            Err(_) => return false,
        }
    }
}
