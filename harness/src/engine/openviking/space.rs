//! One user's files and sessions, and a request as it is carried out among them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Response;
use crate::model::{Captured, EngineCall};

/// The score of every hit on a file that the scenario did not put there.
const OWN_SCORE: f64 = 0.6;

#[derive(Clone, Default)]
pub struct Space {
    /// By their path under `viking://user/<user>/`.
    pub files: BTreeMap<String, File>,
    pub sessions: BTreeMap<String, Session>,
    /// How many messages a session had when it was last served a file, by session and path.
    pub served: BTreeMap<(String, String), usize>,
}

#[derive(Clone)]
pub struct File {
    pub text: String,
    pub score: f64,
    /// Set for a memory of the scenario's.
    pub id: Option<String>,
}

#[derive(Clone, Default)]
pub struct Session {
    pub messages: Vec<Captured>,
    /// How many of the messages are archived.
    pub archived: usize,
    pub commits: usize,
}

pub struct Visit<'a> {
    pub user: &'a str,
    pub space: &'a mut Space,
    /// The JSON body, or the query's parameters as strings.
    pub body: &'a Value,
    pub call: &'a mut EngineCall,
    pub hides_seeded: bool,
}

impl File {
    pub fn written(text: String) -> Self {
        Self { text, score: OWN_SCORE, id: None }
    }
}

impl Visit<'_> {
    pub fn uri(&self, path: &str) -> String {
        format!("viking://user/{}/{path}", self.user).trim_end_matches('/').to_owned()
    }

    /// The path of `uri` in the caller's space; `None` for the shared trees, which are empty here.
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
        let files = self.space.files.iter().filter(|(path, file)| inside(path) && !self.hides(file));
        files.map(|(path, file)| (path.clone(), file.clone())).collect()
    }

    fn hides(&self, file: &File) -> bool {
        self.hides_seeded && file.id.is_some()
    }
}
