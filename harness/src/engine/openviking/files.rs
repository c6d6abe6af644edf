//! The routes that list, read and write files.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Response;
use super::reply::{Answer, only_fields, required};
use super::user_data::{File, RequestContext};

const MODIFIED: &str = "2026-01-01T00:00:00Z";
/// The folders that a new user has. Any other folder exists only when it holds a file.
const BUILT_IN: [&str; 3] = ["", "memories", "skills"];

impl RequestContext<'_> {
    pub fn list(&mut self) -> Answer {
        let uri = required(self.body, "uri")?;
        let recursive = self.body["recursive"].as_str().is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        let entry = |name: &str, uri: String, size: Option<usize>| {
            let mut entry =
                json!({"uri": uri, "size": size.unwrap_or(4096), "isDir": size.is_none(), "modTime": MODIFIED});
            if self.body["output"] == "original" {
                entry["name"] = name.into();
                entry["mode"] = 0o755.into();
            } else {
                entry["abstract"] = "".into();
                if recursive {
                    entry["rel_path"] = name.into();
                }
            }
            entry
        };
        if uri.trim_end_matches('/') == "viking://user" {
            return Ok(Response::padded(json!([entry(self.user, self.uri(""), None)])));
        }
        let Some(folder) = self.path(uri)? else { return Ok(Response::padded(json!([]))) };
        let files = self.files_under(&folder);
        let mut sizes = BTreeMap::new();
        if files.is_empty() && !BUILT_IN.contains(&folder.as_str()) {
            return Err(Response::not_found("Directory", &self.uri(&folder)));
        }
        for (path, file) in &files {
            let inner = path[folder.len()..].trim_start_matches('/');
            sizes.extend(inner.match_indices('/').map(|(end, _)| (&inner[..end], None)));
            sizes.insert(inner, Some(file.text.len()));
        }
        let shown = sizes.into_iter().filter(|(name, _)| recursive || !name.contains('/'));
        let entries = shown.map(|(name, size)| entry(name, format!("{}/{name}", self.uri(&folder)), size));
        Ok(Response::padded(entries.collect::<Value>()))
    }

    pub fn text_of(&mut self, uri: &str) -> Result<String, Response> {
        let path = self.path(uri)?.ok_or_else(|| Response::not_found("File", uri))?;
        let found = self.files_under(&path).into_iter().find(|(own, _)| *own == path);
        let (_, file) = found.ok_or_else(|| Response::not_found("File", &self.uri(&path)))?;
        self.call.hits.extend(file.id);
        Ok(file.text)
    }

    pub fn read(&mut self) -> Answer {
        Ok(Response::padded(self.text_of(required(self.body, "uri")?)?.into()))
    }

    pub fn write(&mut self) -> Answer {
        only_fields(self.body, "uri content mode wait timeout telemetry processing_mode")?;
        let target = required(self.body, "uri")?;
        let content = required(self.body, "content")?;
        let path = self.path(target)?.ok_or_else(|| Response::not_found("File", target))?;
        let uri = self.uri(&path);
        let mode = self.body["mode"].as_str().unwrap_or("replace");
        let text = match (mode, self.data.files.get(&path)) {
            ("create", None) | ("replace", Some(_)) => content.to_owned(),
            ("append", Some(file)) => format!("{}{content}", file.text),
            ("create", Some(_)) => return Err(Response::exists("File", &uri)),
            ("replace" | "append", None) => return Err(Response::not_found("File", &uri)),
            _ => return Err(Response::error(400, "INVALID_ARGUMENT", &format!("unsupported write mode: {mode}"))),
        };
        self.data.files.insert(path, File::written(text));
        self.call.committed = Some(uri.clone());
        Ok(Response::ok(json!({
            "uri": uri, "root_uri": uri.rsplit_once('/').map(|(folder, _)| folder), "context_type": "memory",
            "mode": mode, "written_bytes": content.len(), "content_updated": true, "vector_status": "complete",
        })))
    }

    /// Accepts the URL of a resource without downloading it.
    pub fn add_resource(&mut self) -> Answer {
        let path = required(self.body, "path")?;
        if !path.contains("://") {
            return Err(Response::error(403, "PERMISSION_DENIED", "a local path is not accepted"));
        }
        Ok(Response::ok(json!({"status": "success", "source_path": path, "root_uri": "viking://resources/added"})))
    }
}
