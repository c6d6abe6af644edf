//! A driver's process. Its channel is a socket of its own, so nothing that a plugin prints can disturb it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use super::message::{Order, Report};
use crate::host::Launch;
use crate::model::Ending;
use crate::play::limits::FLOOD_BYTES;
use crate::text::js_json;

const MOVE_CHANNEL: &str = "exec \"$@\" 3<&0 </dev/null";

pub struct DriverProcess {
    child: Child,
    channel: UnixStream,
    news: Receiver<News>,
}

pub enum News {
    Report(serde_json::Result<Report>),
    /// On stdout or stderr.
    Printed(String),
    Flooded,
    Gone,
}

impl DriverProcess {
    pub fn start(launch: &Launch) -> io::Result<Self> {
        let ((channel, its_channel), (printed, its_output)) = (UnixStream::pair()?, io::pipe()?);
        let argv = ["/bin/sh", "-c", MOVE_CHANNEL, "sh"].map(str::to_owned).into_iter().chain(launch.argv.clone());
        let child = Launch { argv: argv.collect(), ..launch.clone() }
            .command()
            .stdin(OwnedFd::from(its_channel))
            .stdout(its_output.try_clone()?)
            .stderr(its_output)
            .process_group(0)
            .spawn()?;
        let ((sender, news), reports) = (mpsc::channel(), channel.try_clone()?);
        let print_sender = sender.clone();
        thread::spawn(move || relay_prints(printed, &print_sender));
        thread::spawn(move || {
            let lines = BufReader::new(reports).split(b'\n').map_while(Result::ok);
            let _ = lines.map(|line| News::Report(js_json::parse(&line))).try_for_each(|n| sender.send(n));
            sender.send(News::Gone)
        });
        Ok(Self { child, channel, news })
    }

    pub fn send(&self, order: &Order) -> io::Result<()> {
        let (line, mut channel) = (serde_json::to_string(order)? + "\n", self.channel.try_clone()?);
        // A driver that has gone, or that a plugin keeps busy, shows in the news.
        thread::spawn(move || channel.write_all(line.as_bytes()));
        Ok(())
    }

    pub fn hear(&self, within: Duration) -> Option<News> {
        self.news.recv_timeout(within).ok()
    }

    /// Ends the driver alone: what the plugin started is left as the real host's exit would leave it.
    pub fn end(&mut self) -> io::Result<Ending> {
        self.child.kill().and_then(|()| self.child.wait()).map(Ending::from)
    }
}

impl Drop for DriverProcess {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

fn relay_prints(printed: io::PipeReader, sender: &Sender<News>) {
    let (mut printed, mut buffer) = (printed.take(FLOOD_BYTES as u64), [0; 16 << 10]);
    while let Ok(length @ 1..) = printed.read(&mut buffer) {
        let _ = sender.send(News::Printed(String::from_utf8_lossy(&buffer[..length]).into_owned()));
    }
    if printed.limit() == 0 {
        let _ = sender.send(News::Flooded);
    }
}
