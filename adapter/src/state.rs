//! The state that is kept between the hooks of a session. Each session has its own small file and lock.

use std::fs::{self, File, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::flow::Notice;

const FOLDER: &str = "sessions";
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// Whether the rules have been given since the session last started.
    pub briefed: bool,
    /// Whether the host discarded the reply to the last start, so that the next prompt must bring the rules.
    pub start_was_unheard: bool,
    /// The notices that the model has not had yet.
    pub waiting: Vec<Notice>,
    /// The notices that the model has had.
    pub said: Vec<Notice>,
    /// Whether the current turn has had its Stop.
    pub turn_ended: bool,
    pub turns: u64,
    /// Whether the model has been told that the config cannot be understood.
    pub config_error_said: bool,
}

/// Changes a session's state under its lock. If the state cannot be saved, every hook sees a new session.
pub fn update<T>(state: Option<&Path>, id: &str, change: impl FnOnce(&mut Session) -> T) -> T {
    let Some((file, before)) = state.and_then(|state| open(state, id).ok()) else {
        return change(&mut Session::default());
    };
    let mut session = before.clone();
    let result = change(&mut session);
    if session != before {
        let _ = save(&file, &session);
    }
    result
}

/// Removes the files of sessions that have long been idle.
pub fn prune(state: &Path) {
    for entry in fs::read_dir(state.join(FOLDER)).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > MAX_IDLE)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn open(state: &Path, id: &str) -> io::Result<(File, Session)> {
    let folder = state.join(FOLDER);
    fs::create_dir_all(&folder)?;
    // The id is the host's text, and need not be a safe file name.
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    let path = folder.join(format!("{:016x}.json", hasher.finish()));
    let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let mut saved = Vec::new();
    file.read_to_end(&mut saved)?;
    Ok((file, serde_json::from_slice(&saved).unwrap_or_default()))
}

fn save(mut file: &File, session: &Session) -> io::Result<()> {
    let bytes = serde_json::to_vec(session)?;
    file.rewind()?;
    file.write_all(&bytes)?;
    file.set_len(bytes.len() as u64)
}
