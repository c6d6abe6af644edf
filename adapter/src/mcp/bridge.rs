//! The bridge that passes JSON-RPC lines between the host and `rsrs mcp`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdout, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::inject;
use crate::config::Config;
use crate::dialect::Host;
use crate::engine::{Engine, INSTALL_COMMAND};
use crate::os::{ProcessTree, on_termination};
use crate::places::Places;

/// How long the engine has for its last replies once the host has closed stdin.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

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

/// The reason why the bridge stops.
enum End {
    HostClosed,
    EngineClosed,
    Signal,
}

/// Any JSON-RPC message. Parsing a line as this type checks that it is one.
#[derive(Deserialize)]
struct Message {
    #[serde(rename = "jsonrpc")]
    _version: IgnoredAny,
}

/// Runs the engine's MCP server until the host disconnects, the engine exits or a termination signal arrives.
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

    let mut tree = ProcessTree::spawn(server.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
    let pipes = tree.child.stdin.take().zip(tree.child.stdout.take());
    let (mut requests, replies) = pipes.ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
    let (ends, ended) = mpsc::channel();

    // Requests wait in a queue, so that the end of stdin is noticed even if the engine has stopped reading.
    let (queue, queued) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || {
        for line in queued {
            if requests.write_all(&line).is_err() {
                break;
            }
        }
    });
    let host_ends = ends.clone();
    thread::spawn(move || {
        for line in lines(io::stdin().lock()) {
            let _ = queue.send(line);
        }
        // This is sent before the queue closes, and so before the engine can end because of it.
        let _ = host_ends.send(End::HostClosed);
    });
    let signal_ends = ends.clone();
    on_termination(move || {
        let _ = signal_ends.send(End::Signal);
    });
    thread::spawn(move || forward_replies(replies, &ends));

    match ended.recv() {
        Ok(End::EngineClosed) => Err(ServeError::Ended(tree.release()?)),
        Ok(End::HostClosed) => {
            if let Ok(End::EngineClosed) = ended.recv_timeout(SHUTDOWN_GRACE) {
                tree.release()?;
            }
            Ok(())
        }
        Ok(End::Signal) | Err(_) => Ok(()),
    }
}

/// Copies the engine's JSON-RPC lines to stdout, and its other lines to stderr.
///
/// The engine reports a failed start on stdout, where the host expects only JSON-RPC.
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

/// Returns the lines of `source`, each with its line break.
fn lines(source: impl BufRead) -> impl Iterator<Item = Vec<u8>> {
    source.split(b'\n').map_while(Result::ok).map(|mut line| {
        line.push(b'\n');
        line
    })
}
