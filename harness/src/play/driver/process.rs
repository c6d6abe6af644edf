//! The process of a driver. Messages travel on a socket of their own, so that a plugin's output cannot corrupt them.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::message::{Envelope, Order, Report};
use crate::host::{Launch, Unknowns};
use crate::model::{Ending, SCRIPT_FAILED};
use crate::os::child::{Child, ChildEvent, ChildOptions, Stream, Wiring};
use crate::os::processes::mark_as_helper;
use crate::play::PlayError;
use crate::play::limits::{FLOOD_BYTES, KEPT_CHARACTERS};
use crate::text::{clip, js_json};

/// The shell script that moves the socket from stdin to descriptor 3, and then starts the driver.
const MOVE_CHANNEL: &str = "exec \"$@\" 3<&0 </dev/null";

/// How long a driver that has closed its socket may take to exit, and to close its output.
const TIME_TO_EXIT: Duration = Duration::from_millis(500);

/// A running driver. Dropping it ends the process.
pub struct DriverProcess {
    child: Child,
    unknowns: Arc<Unknowns>,
    /// Set if the driver is the script of a described host.
    pub script: Option<ScriptOrigin>,
}

/// What is needed to tell a script's own failure from a plugin's, and to report it.
#[derive(Clone)]
pub struct ScriptOrigin {
    /// The folder of the script's copy. Messages leave it out, because the user does not know it.
    pub folder: PathBuf,
    /// The folder of the plugin that the script imports, if it imports one.
    pub plugin: Option<PathBuf>,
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
    pub fn start(launch: &Launch, unknowns: Arc<Unknowns>) -> io::Result<Self> {
        let mut argv = ["/bin/sh", "-c", MOVE_CHANNEL, "sh"].map(str::to_owned).to_vec();
        argv.extend_from_slice(&launch.argv);
        let mut command = Launch { argv, ..launch.clone() }.command();
        let child = Child::start(&mut command, ChildOptions::chunks(Wiring::Channel, FLOOD_BYTES))?;
        Ok(Self { child, unknowns, script: None })
    }

    /// Returns the error for something that the driver did wrong on `order`.
    pub fn failure(&self, order: &Order, why: &str) -> PlayError {
        let Some(script) = &self.script else { return PlayError::Host(format!("the host's driver failed: {why}")) };
        let method = serde_json::json!(order)["do"].as_str().unwrap_or_default().to_owned();
        let folder = format!("{}/", script.folder.display());
        let why = why.replace(&format!("file://{folder}"), "").replace(&folder, "");
        PlayError::Host(format!("{SCRIPT_FAILED} in `{method}`: {}", clip(why.trim_end(), KEPT_CHARACTERS)))
    }

    /// Keeps this process out of what is listed, and killed, as the plugin's processes.
    pub fn mark_as_helper(&self) {
        mark_as_helper(self.child.pid());
    }

    /// Sends an order without blocking. If the driver has ended or is busy, the next event shows that.
    pub fn send(&self, order: &Order) -> io::Result<()> {
        let line = serde_json::to_string(&Envelope { order, assume: self.unknowns.assumption() })?;
        // Node's reader of lines also ends a line at these two characters.
        self.child.send(line.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029") + "\n");
        Ok(())
    }

    /// Returns the next event, or `None` if there is none within `timeout`.
    pub fn next_event(&mut self, timeout: Duration) -> Option<DriverEvent> {
        let deadline = Instant::now() + timeout;
        loop {
            return Some(match self.child.next_event(deadline)? {
                ChildEvent::Output(Stream::Channel, line) => match js_json::parse(&line) {
                    Ok(Report::Unknown { question }) => {
                        self.unknowns.assumes_worst(&question);
                        continue;
                    }
                    report => DriverEvent::Report(report),
                },
                ChildEvent::Output(_, bytes) => DriverEvent::Printed(String::from_utf8_lossy(&bytes).into_owned()),
                ChildEvent::Flooded => DriverEvent::Flooded,
                ChildEvent::Closed(Stream::Channel) => DriverEvent::Disconnected,
                ChildEvent::Closed(_) | ChildEvent::Exited(_) => continue,
            });
        }
    }

    /// Ends a driver that has closed its socket. Returns how it ended, and the output that had not been read yet.
    pub fn last_words(&mut self) -> io::Result<(Ending, String)> {
        self.child
            .wait_until(Instant::now() + TIME_TO_EXIT, |child| child.status().is_some() && child.is_output_closed());
        Ok((self.end()?, String::from_utf8_lossy(&self.child.collected(Stream::Stdout)).into_owned()))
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
