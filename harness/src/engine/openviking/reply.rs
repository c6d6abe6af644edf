//! The server's envelope and its errors.

use serde_json::{Map, Value, json};

pub struct Response {
    pub status: u16,
    pub body: String,
    pub content_type: &'static str,
    pub delay_ms: u64,
}

/// An error is a response too, so that a route can stop at it with `?`.
pub type Answer = Result<Response, Response>;

impl Response {
    pub(super) fn json(status: u16, body: &Value) -> Self {
        Self { status, body: body.to_string(), content_type: "application/json", delay_ms: 0 }
    }

    pub(super) fn ok(result: Value) -> Self {
        Self::json(200, &json!({"status": "ok", "result": result}))
    }

    /// Most routes spell out the fields that are unset.
    pub(super) fn padded(result: Value) -> Self {
        Self::json(200, &json!({"status": "ok", "result": result, "error": null, "telemetry": null, "profile": null}))
    }

    pub(super) fn error(status: u16, code: &str, message: &str) -> Self {
        let error = json!({"code": code, "message": message, "details": {}});
        Self::json(
            status,
            &json!({"status": "error", "result": null, "error": error, "telemetry": null, "profile": null}),
        )
    }

    pub(super) fn not_found(what: &str, name: &str) -> Self {
        Self::error(404, "NOT_FOUND", &format!("{what} not found: {name}"))
    }

    pub(super) fn bare_not_found(message: &str) -> Self {
        Self::json(404, &json!({"status": "error", "error": {"code": "NOT_FOUND", "message": message}}))
    }

    pub(super) fn exists(what: &str, name: &str) -> Self {
        Self::error(409, "ALREADY_EXISTS", &format!("{what} already exists: {name}"))
    }

    /// A bad body is a 400, where the server's framework would send a 422.
    pub(super) fn invalid(field: &str, kind: &str, message: &str) -> Self {
        let error = json!({
            "code": "INVALID_ARGUMENT",
            "message": format!("Invalid request parameters: body.{field}: {message}"),
            "details": {"validation_errors": [{"loc": ["body", field], "message": message, "type": kind}]},
        });
        Self::json(400, &json!({"status": "error", "error": error}))
    }
}

pub fn required<'a>(body: &'a Value, field: &str) -> Result<&'a str, Response> {
    body[field].as_str().ok_or_else(|| Response::invalid(field, "missing", "Field required"))
}

/// `known` is a list of names with spaces between them.
pub fn only_fields(body: &Value, known: &str) -> Result<(), Response> {
    let mut fields = body.as_object().into_iter().flat_map(Map::keys);
    let unknown = fields.find(|field| !known.split_whitespace().any(|name| name == *field));
    unknown.map_or(Ok(()), |field| Err(Response::invalid(field, "extra_forbidden", "Extra inputs are not permitted")))
}
