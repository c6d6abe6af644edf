//! The server's responses: the JSON envelope and the errors.

use serde_json::{Map, Value, json};

pub struct Response {
    pub status: u16,
    pub body: String,
    pub content_type: &'static str,
    pub delay_ms: u64,
}

/// The result of a route. An error is also a response, so that a route can return it with `?`.
pub type Answer = Result<Response, Response>;

impl Response {
    pub(super) fn json(status: u16, body: &Value) -> Self {
        Self { status, body: body.to_string(), content_type: "application/json", delay_ms: 0 }
    }

    pub(super) fn ok(result: Value) -> Self {
        Self::json(200, &json!({"status": "ok", "result": result}))
    }

    /// Returns a success with the unset fields written as `null`, as most routes do.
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

    /// Returns the error for an invalid request body. The real server sends 400, although its framework's default is
    /// 422.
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

/// Refuses a body that has a field outside `known`, which is a list of names separated by spaces.
pub fn only_fields(body: &Value, known: &str) -> Result<(), Response> {
    let mut fields = body.as_object().into_iter().flat_map(Map::keys);
    let unknown = fields.find(|field| !known.split_whitespace().any(|name| name == *field));
    match unknown {
        Some(field) => Err(Response::invalid(field, "extra_forbidden", "Extra inputs are not permitted")),
        None => Ok(()),
    }
}
