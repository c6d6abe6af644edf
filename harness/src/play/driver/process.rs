//! The process of a driver. Messages travel on a socket of their own, so that a plugin's output cannot corrupt them.

use std::io;
use std::time::{Duration, Instant};

use super::message::{Order, Report};
use crate::host::Launch;
use crate::model::Ending;
use crate::os::child::{Child, ChildEvent, ChildOptions, Stream, Wiring};
use crate::play::limits::FLOOD_BYTES;
use crate::text::js_json;

/// The shell script that moves the socket from stdin to descriptor 3, and then starts the driver.
const MOVE_CHANNEL: &str = "exec \"$@\" 3<&0 </dev/null";

/// A running driver. Dropping it ends the process.
pub struct DriverProcess {
    child: Child,
}

pub enum DriverEvent {
    Report(serde_json::Result<Report>),
    /// The driver or the plugin printed this text on stdout or stderr.
    Printed(String),
    Flooded,
    /// The socket was closed, so the driver has ended.
    Disconnected,
}

impl DriverProcess {
    pub fn start(launch: &Launch) -> io::Result<Self> {
        let mut argv = ["/bin/sh", "-c", MOVE_CHANNEL, "sh"].map(str::to_owned).to_vec();
        argv.extend_from_slice(&launch.argv);
        let mut command = Launch { argv, ..launch.clone() }.command();
        let child = Child::start(&mut command, ChildOptions::chunks(Wiring::Channel, FLOOD_BYTES))?;
        Ok(Self { child })
    }

    /// Sends an order without blocking. If the driver has ended or is busy, the next event shows that.
    pub fn send(&self, order: &Order) -> io::Result<()> {
        self.child.send(serde_json::to_string(order)? + "\n");
        Ok(())
    }

    /// Returns the next event, or `None` if there is none within `timeout`.
    pub fn next_event(&mut self, timeout: Duration) -> Option<DriverEvent> {
        let deadline = Instant::now() + timeout;
        loop {
            return Some(match self.child.next_event(deadline)? {
                ChildEvent::Output(Stream::Channel, line) => DriverEvent::Report(js_json::parse(&line)),
                ChildEvent::Output(_, bytes) => DriverEvent::Printed(String::from_utf8_lossy(&bytes).into_owned()),
                ChildEvent::Flooded => DriverEvent::Flooded,
                ChildEvent::Closed(Stream::Channel) => DriverEvent::Disconnected,
                ChildEvent::Closed(_) | ChildEvent::Exited(_) => continue,
            });
        }
    }

    /// Kills the driver alone. The processes that the plugin started stay, as they would when the real host exits.
    pub fn end(&mut self) -> io::Result<Ending> {
        self.child.kill().map(Ending::from)
    }
}

impl Drop for DriverProcess {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
