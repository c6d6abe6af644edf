//! One user's files and sessions, and the context in which a route works on them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Response;
use crate::model::{Captured, EngineCall};

/// The score of every hit on a file that the scenario did not put there.
const WRITTEN_FILE_SCORE: f64 = 0.6;

#[derive(Clone, Default)]
pub struct UserData {
    /// The files, by their path under `viking://user/<user>/`.
    pub files: BTreeMap<String, File>,
    pub sessions: BTreeMap<String, Session>,
    /// For each session and path, the number of messages that the session had when it last received the file.
    pub served: BTreeMap<(String, String), usize>,
}

#[derive(Clone)]
pub struct File {
    pub text: String,
    pub score: f64,
    /// The memory's id, if the file comes from the scenario.
    pub id: Option<String>,
}

#[derive(Clone, Default)]
pub struct Session {
    pub messages: Vec<Captured>,
    /// How many of the messages are archived.
    pub archived: usize,
    pub commits: usize,
}

/// One request, with the data of the user who sent it. The routes are its methods.
pub struct RequestContext<'a> {
    pub user: &'a str,
    pub data: &'a mut UserData,
    /// The JSON body, or the query's parameters as strings.
    pub body: &'a Value,
    pub call: &'a mut EngineCall,
    /// Whether the scenario's memories are hidden, as in the engine state `empty`.
    pub hides_seeded: bool,
}

impl File {
    pub fn written(text: String) -> Self {
        Self { text, score: WRITTEN_FILE_SCORE, id: None }
    }
}

impl RequestContext<'_> {
    pub fn uri(&self, path: &str) -> String {
        format!("viking://user/{}/{path}", self.user).trim_end_matches('/').to_owned()
    }

    /// Returns the path of `uri` among the user's files. Returns `None` for the shared folders, which are empty in this
    /// fake.
    pub fn path(&self, uri: &str) -> Result<Option<String>, Response> {
        let invalid = || Response::error(400, "INVALID_URI", &format!("Invalid URI: {uri}"));
        let parts: Vec<&str> = uri.strip_prefix("viking://").ok_or_else(invalid)?.split_terminator('/').collect();
        match parts[..] {
            ["~", ref rest @ ..] | ["user", ref rest @ ..] if rest.is_empty() || parts[0] == "~" => {
                Ok(Some(rest.join("/")))
            }
            ["user", user, ref rest @ ..] if user == self.user => Ok(Some(rest.join("/"))),
            ["user", "memories" | "skills", ..] => Err(invalid()),
            ["user", ..] => Err(Response::error(403, "PERMISSION_DENIED", &format!("Access denied for {uri}"))),
            [] => Ok(Some(String::new())),
            _ => Ok(None),
        }
    }

    pub fn files_under(&self, folder: &str) -> Vec<(String, File)> {
        let inside = |path: &str| std::path::Path::new(path).starts_with(folder);
        let files = self.data.files.iter().filter(|(path, file)| inside(path) && !self.hides(file));
        files.map(|(path, file)| (path.clone(), file.clone())).collect()
    }

    fn hides(&self, file: &File) -> bool {
        self.hides_seeded && file.id.is_some()
    }
}
