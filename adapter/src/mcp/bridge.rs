//! Carrying JSON-RPC lines between the host and `rsrs mcp`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::inject;
use crate::config::Config;
use crate::deadline::{Tree, termination};
use crate::dialect::Host;
use crate::engine::{Engine, INSTALL_COMMAND};
use crate::places::Places;

/// How long the engine has for its last replies once the host has closed stdin.
const LAST_REPLIES: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("memory is switched off by `\"enabled\": false` in respire.config.json")]
    Disabled,
    #[error("memory is off until the configuration is fixed: {0}")]
    Config(String),
    #[error(
        "the engine `rsrs` was not found; install it with `{INSTALL_COMMAND}`, or set `rsrs` in respire.config.json"
    )]
    NoEngine,
    #[error("cannot run `rsrs mcp`: {0}")]
    Run(#[from] io::Error),
    #[error("`rsrs mcp` ended while the host was still connected ({0})")]
    Ended(ExitStatus),
}

enum End {
    HostClosed,
    EngineClosed,
    Signal,
}

#[derive(Deserialize)]
struct Message {
    #[serde(rename = "jsonrpc")]
    _version: IgnoredAny,
}

pub fn serve(host: &Host, places: &Places) -> Result<(), ServeError> {
    let config = Config::load(places, None);
    if !config.enabled {
        return Err(ServeError::Disabled);
    }
    if let Some(error) = config.error() {
        return Err(ServeError::Config(error));
    }
    let (engine, mut server) = Engine::with_mcp_server(&config, places).ok_or(ServeError::NoEngine)?;
    if host.inject && config.auto_inject {
        inject::refresh(&engine, &config, places);
    }

    let mut tree = Tree::spawn(server.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
    let pipes = tree.child.stdin.take().zip(tree.child.stdout.take());
    let (mut requests, replies) = pipes.ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
    let (ends, ended) = mpsc::channel();

    // Requests queue here, so that an engine that has stopped reading cannot hide the end of stdin.
    let (queue, queued) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || queued.iter().try_for_each(|line| requests.write_all(&line)));
    let host_ends = ends.clone();
    thread::spawn(move || {
        for line in lines(io::stdin().lock()) {
            let _ = queue.send(line);
        }
        // This is sent before the queue closes, and so before the engine can end because of it.
        let _ = host_ends.send(End::HostClosed);
    });
    if let Some(mut signals) = termination() {
        let ends = ends.clone();
        thread::spawn(move || signals.read_exact(&mut [0]).map(|()| ends.send(End::Signal).is_ok()));
    }
    thread::spawn(move || forward_replies(replies, &ends));

    match ended.recv() {
        Ok(End::EngineClosed) => Err(ServeError::Ended(tree.release()?)),
        Ok(End::HostClosed) => {
            if let Ok(End::EngineClosed) = ended.recv_timeout(LAST_REPLIES) {
                tree.release()?;
            }
            Ok(())
        }
        Ok(End::Signal) | Err(_) => Ok(()),
    }
}

/// Whatever is not JSON-RPC goes to stderr: the engine reports a failed start on stdout.
fn forward_replies(replies: ChildStdout, ends: &Sender<End>) {
    for line in lines(BufReader::new(replies)) {
        let _ = if line.starts_with(b"{") && serde_json::from_slice::<Message>(&line).is_ok() {
            io::stdout().write_all(&line)
        } else {
            io::stderr().write_all(&line)
        };
    }
    let _ = ends.send(End::EngineClosed);
}

/// Each line with its line break.
fn lines(source: impl BufRead) -> impl Iterator<Item = Vec<u8>> {
    source.split(b'\n').map_while(Result::ok).map(|mut line| {
        line.push(b'\n');
        line
    })
}
