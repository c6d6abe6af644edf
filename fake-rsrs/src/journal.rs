//! The journal, with one JSON line for each call. Its file is also the lock of the engine's folder.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, FaultKind, Request};

/// The kind of request that a plugin sends to the engine. The names are the same for every engine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// A check of the engine's health: `rsrs status`.
    Status,
    /// A search by meaning: `rsrs recall`.
    Recall,
    /// A search by substring or date: `rsrs diary`.
    Lookup,
    /// A request to save a new memory: `rsrs remember`.
    Store,
    /// A request for one memory by its id: `rsrs show`.
    Show,
    /// A request for the newest memories: `rsrs list`.
    List,
    /// A request to write the engine's rules into instruction files: `rsrs inject`.
    Inject,
    /// A request to list the instruction files: `rsrs inject --targets`.
    InjectTargets,
    /// An upload of a conversation's messages. Only OpenViking has this operation.
    Capture,
    /// A request to turn the uploaded messages into memories.
    Commit,
    /// Any other command, and the start of the MCP server.
    Other,
    /// A call with wrong arguments, or a call that only prints help.
    Usage,
}

/// How a call arrived.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    Cli,
    Mcp,
    Http,
}

/// One call. It is journalled before any waiting, so it is complete even if its process is killed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The time of arrival, in milliseconds since the Unix epoch.
    pub at_ms: u64,
    /// The label of the installed script that was run.
    pub via: String,
    pub transport: Transport,
    /// The arguments after `rsrs`. For an MCP tool, these are the arguments of the command that the tool runs.
    pub argv: Vec<String>,
    pub operation: Operation,
    /// The query, `--contains` word, content, id or inject target.
    pub text: Option<String>,
    pub title: Option<String>,
    pub important: bool,
    pub force: bool,
    /// The full ids that `recall` or `diary` returned in a readable answer.
    pub hits: Vec<String>,
    /// The full ids that a readable pending answer named.
    pub candidates: Vec<String>,
    /// The full id of the entry that was written.
    pub committed: Option<String>,
    /// The fault that took effect. If several did, this is the first.
    pub fault: Option<FaultKind>,
    pub delay_ms: u64,
    pub exit: i32,
    /// The output, even if the caller did not wait for it. For an MCP tool, the JSON-RPC wrapper is left out.
    pub stdout: String,
    pub stderr: String,
}

impl Call {
    /// Returns the record of a call that has just arrived and is not parsed yet.
    pub(crate) fn arriving(request: &Request) -> Call {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Call {
            at_ms: now.as_millis() as u64,
            via: request.via.clone(),
            transport: request.transport,
            argv: request.argv.clone(),
            operation: Operation::Usage,
            text: None,
            title: None,
            important: false,
            force: false,
            hits: Vec::new(),
            candidates: Vec::new(),
            committed: None,
            fault: None,
            delay_ms: 0,
            exit: 0,
            stdout: String::new(),
            stderr: String::new(),
        }
    }
}

/// The journal, locked for as long as this value lives.
pub(crate) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    pub fn file(dir: &Path) -> PathBuf {
        dir.join("rsrs-journal.jsonl")
    }

    pub fn lock(dir: &Path) -> Result<Journal, Error> {
        let path = Journal::file(dir);
        let opened = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path);
        let file = opened.map_err(Error::io(&path))?;
        file.lock().map_err(Error::io(&path))?;
        let journal = Journal { file, path };
        journal.drop_incomplete_line().map_err(Error::io(&journal.path))?;
        Ok(journal)
    }

    /// Removes an incomplete last line. A process that is killed while it writes leaves one, and has committed nothing.
    fn drop_incomplete_line(&self) -> io::Result<()> {
        let mut last = [b'\n'];
        if self.file.metadata()?.len() > 0 {
            (&self.file).seek(SeekFrom::End(-1))?;
            (&self.file).read_exact(&mut last)?;
        }
        if last == [b'\n'] {
            return Ok(());
        }
        let end = self.bytes()?.iter().rposition(|&byte| byte == b'\n');
        self.file.set_len(end.map_or(0, |at| at as u64 + 1))
    }

    /// Returns the whole file. On Windows, the lock lets no other handle read it.
    fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&self.file).rewind()?;
        (&self.file).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn clear(&self) -> Result<(), Error> {
        self.file.set_len(0).map_err(Error::io(&self.path))
    }

    pub fn append(&self, call: &Call) -> Result<(), Error> {
        let mut line = serde_json::to_vec(call).map_err(Error::json(&self.path))?;
        line.push(b'\n');
        (&self.file).seek(SeekFrom::End(0)).map_err(Error::io(&self.path))?;
        (&self.file).write_all(&line).map_err(Error::io(&self.path))
    }

    pub fn read(&self) -> Result<Vec<Call>, Error> {
        let bytes = self.bytes().map_err(Error::io(&self.path))?;
        let calls: Result<_, _> = serde_json::Deserializer::from_slice(&bytes).into_iter().collect();
        calls.map_err(Error::json(&self.path))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // Closing is not enough: a process that another thread has just forked shares the lock.
        let _ = self.file.unlock();
    }
}
