//! The three search routes. A file is a hit when it shares a word with the query.

use fake_rsrs::Tokens;
use serde_json::{Value, json};

use super::Response;
use super::reply::{Answer, only_fields, required};
use super::user_data::{File, RequestContext};

const COMMON_FIELDS: &str = "query image_url target_uri context_type limit node_limit score_threshold filter tags \
    include_provenance since until time_field level telemetry";
const CONTEXT_FIELDS: &str = "query_expansion max_tokens quotas purpose detail dedup_turns exclude_uris peer_scope \
    other_peer_penalty rewrite rewrite_max_bullets";
const RECALL_FIELDS: &str = "query quotas max_chars min_score render peer_scope other_peer_penalty telemetry \
    purpose score_threshold session_id dedup_turns exclude_uris max_tokens query_expansion detail rewrite rewrite_max_bullets";
/// The longest abstract of a file. The limit keeps a single entry within the token budget.
const ABSTRACT_CHARACTERS: usize = 1000;

impl RequestContext<'_> {
    /// Returns the best hits with their paths. A hit is left out if `wanted` returns false for its path.
    pub fn hits(&mut self, wanted: impl Fn(&Self, &str) -> bool) -> Result<Vec<(String, File)>, Response> {
        let body = self.body;
        let query = required(body, "query")?;
        if query.trim().is_empty() {
            return Err(Response::error(400, "INVALID_ARGUMENT", "Search query or image_url must not be empty."));
        }
        let targets = body["target_uri"].as_array().map_or(std::slice::from_ref(&body["target_uri"]), Vec::as_slice);
        let mut hits = Vec::new();
        for target in targets {
            let uri = target.as_str().filter(|uri| !uri.is_empty()).unwrap_or("viking://~");
            if let Some(folder) = self.path(uri)? {
                hits.extend(self.files_under(&folder));
            }
        }
        let words = Tokens::of(query);
        let min_score = body["score_threshold"].as_f64().or(body["min_score"].as_f64());
        let matches = |file: &File| words.share_in(&Tokens::of(&file.text)) > 0.0 && Some(file.score) >= min_score;
        hits.retain(|(_, file)| matches(file));
        let held_back: Vec<_> = hits.extract_if(.., |(path, _)| !wanted(self, path)).collect();
        self.call.already_served = held_back.into_iter().filter_map(|(_, file)| file.id).collect();
        hits.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
        hits.truncate(body["limit"].as_u64().unwrap_or(10) as usize);
        for (_, file) in &mut hits {
            file.text = file.text.chars().take(ABSTRACT_CHARACTERS).collect();
        }
        self.call.hits = hits.iter().filter_map(|(_, file)| file.id.clone()).collect();
        Ok(hits)
    }

    pub fn find(&mut self) -> Answer {
        only_fields(self.body, COMMON_FIELDS)?;
        self.hits_as_list()
    }

    pub fn search(&mut self) -> Answer {
        if self.body["mode"] != "context" {
            only_fields(self.body, &format!("{COMMON_FIELDS} session_id mode"))?;
            return self.hits_as_list();
        }
        only_fields(
            self.body,
            &format!("{} session_id mode {CONTEXT_FIELDS}", COMMON_FIELDS.replace("target_uri", "")),
        )?;
        self.hits_as_context()
    }

    pub fn recall(&mut self) -> Answer {
        only_fields(self.body, RECALL_FIELDS)?;
        self.hits_as_context()
    }

    fn hits_as_list(&mut self) -> Answer {
        let hits = self.hits(|_, _| true)?;
        let hit = |(path, file): &(String, File)| {
            json!({
                "context_type": "memory", "uri": self.uri(path), "level": 2, "score": file.score,
                "abstract": file.text, "tags": [],
            })
        };
        let memories: Value = hits.iter().map(hit).collect();
        Ok(Response::ok(json!({"memories": memories, "resources": [], "skills": [], "total": hits.len()})))
    }

    /// Returns the hits as text for the model. A file that a session has already received is left out until the session
    /// has `dedup_turns` more messages.
    fn hits_as_context(&mut self) -> Answer {
        let session = self.body["session_id"].as_str().unwrap_or_default();
        let turns = if session.is_empty() { 0 } else { self.body["dedup_turns"].as_u64().unwrap_or(0) as usize };
        let message_count = self.data.sessions.get(session).map_or(0, |session| session.messages.len());
        let key = |path: &str| (session.to_owned(), path.to_owned());
        let hits = self.hits(|context, path| {
            context.data.served.get(&key(path)).is_none_or(|served_at| message_count - served_at >= turns)
        })?;
        self.data.served.extend(hits.iter().map(|(path, _)| (key(path), message_count)));
        let mut entries = Vec::new();
        let mut rendered = Vec::new();
        for (path, File { text, score, .. }) in &hits {
            let uri = self.uri(path);
            let category = path.split('/').nth(1).unwrap_or("memories");
            let escaped = text.replace("<memory", "<\\memory").replace("</memory", "<\\/memory");
            rendered.push(format!(
                "<memory uri=\"{uri}\" type=\"{category}\" score=\"{score:.2}\" detail=\"abstract\">\n{escaped}\n</memory>"
            ));
            entries.push(json!({
                "uri": uri, "category": category, "score": score, "detail": "abstract", "text": text, "origin": "self",
            }));
        }
        Ok(Response::ok(json!({"entries": entries, "rendered": rendered.join("\n"), "digest": "", "stats": {}})))
    }
}
