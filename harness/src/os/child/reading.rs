//! The reader of one output stream of a child. Each reader runs on a thread of its own.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

use super::{ChildEvent, Stream};
use crate::os::lock;
use crate::text::clip;

const TAIL_LINES: usize = 5;
const TAIL_LINE_CHARACTERS: usize = 300;

/// How an output stream is read.
#[derive(Debug, Clone, Copy)]
pub enum Reading {
    /// The bytes are passed on as they arrive.
    Chunks,
    /// Whole lines are passed on, without the line break. The stream is closed after `max_lines`.
    Lines { max_lines: usize },
    /// Only the last few lines are kept, for [`Child::tail`](super::Child::tail).
    Tail,
}

impl Reading {
    pub const ALL_LINES: Self = Self::Lines { max_lines: usize::MAX };
}

pub(super) struct StreamReader {
    pub stream: Stream,
    pub reading: Reading,
    pub flood_bytes: Option<usize>,
    pub events: Sender<ChildEvent>,
    pub tail: Arc<Mutex<VecDeque<String>>>,
}

impl StreamReader {
    /// Reads `file` up to its end or to the flood limit, and reports that the stream is closed.
    pub fn run(self, file: Arc<File>) {
        let mut source = file.take(self.flood_bytes.map_or(u64::MAX, |bytes| bytes as u64));
        match self.reading {
            Reading::Chunks => self.send_chunks(&mut source),
            Reading::Lines { max_lines } => self.send_lines(&mut source, max_lines),
            Reading::Tail => self.keep_tail(&mut source),
        }
        // Sending fails only when the owner has dropped the child.
        if source.limit() == 0 {
            let _ = self.events.send(ChildEvent::Flooded);
        }
        let _ = self.events.send(ChildEvent::Closed(self.stream));
    }

    fn send_chunks(&self, mut source: impl Read) {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = source.read(&mut buffer) {
            // Reading goes on when nobody listens, so that a background process that prints does not block or die.
            let _ = self.events.send(ChildEvent::Output(self.stream, buffer[..length].to_vec()));
        }
    }

    fn send_lines(&self, source: impl Read, max_lines: usize) {
        for line in lines(source).take(max_lines) {
            if self.events.send(ChildEvent::Output(self.stream, line)).is_err() {
                return;
            }
        }
    }

    fn keep_tail(&self, source: impl Read) {
        for line in lines(source) {
            let mut tail = lock(&self.tail);
            if tail.len() == TAIL_LINES {
                tail.pop_front();
            }
            tail.push_back(clip(&String::from_utf8_lossy(&line), TAIL_LINE_CHARACTERS));
        }
    }
}

fn lines(source: impl Read) -> impl Iterator<Item = Vec<u8>> {
    BufReader::new(source).split(b'\n').map_while(Result::ok)
}
