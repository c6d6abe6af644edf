//! The fake server gets the requests that the real one got, in order, and must answer alike.

use std::collections::BTreeMap;

use respire_conform::engine::openviking::{ADMIN_KEY, Service};
use respire_conform::scenario::Scenario;
use serde_json::{Value, json};
use wiremock::Request;

/// No plugin is given the root key, so the fake has none.
const NEED_ROOT: [&str; 2] = ["create account", "root key on data route"];
/// The fields whose values the server or its models make up. They are not compared.
const FREE: &str = "score rendered stats message details task_id modTime size pending_tokens estimatedTokens user_key \
    capabilities inputSchema";

fn request(row: &Value, keys: &BTreeMap<&str, String>) -> Request {
    let header = |(name, value): (&String, &Value)| {
        let value = keys.iter().fold(value.as_str().unwrap().to_owned(), |value, (mask, key)| value.replace(mask, key));
        (name.parse::<wiremock::http::HeaderName>().unwrap(), value.parse().unwrap())
    };
    let body = match &row["body"] {
        Value::Null => String::new(),
        body if body == "<101 messages>" => {
            json!({"messages": vec![json!({"role": "user", "content": "x"}); 101]}).to_string()
        }
        Value::String(broken) => broken.clone(),
        body => body.to_string(),
    };
    Request {
        url: format!("http://localhost{}", row["path"].as_str().unwrap()).parse().unwrap(),
        method: row["method"].as_str().unwrap().parse().unwrap(),
        headers: row["headers"].as_object().unwrap().iter().map(header).collect(),
        body: body.into_bytes(),
    }
}

fn parsed(body: &str) -> Value {
    serde_json::from_str(body.trim_start_matches("event: message\r\ndata: ")).unwrap_or(Value::Null)
}

/// Checks that the real answer has each field of the fake one, with the same value. It may have more fields.
fn assert_within(fake: &Value, real: &Value, place: &str) {
    match (fake, real) {
        (Value::Object(fake), Value::Object(real)) => {
            for (key, value) in fake {
                let recorded = real.get(key).unwrap_or_else(|| panic!("{place}: the real server sends no `{key}`"));
                if !FREE.split_whitespace().any(|free| free == key) {
                    assert_within(value, recorded, &format!("{place}.{key}"));
                }
            }
        }
        (Value::Array(fake), Value::Array(real)) => {
            assert_eq!(fake.len(), real.len(), "{place}");
            for (fake, real) in fake.iter().zip(real) {
                assert_within(fake, real, place);
            }
        }
        _ => assert_eq!(fake, real, "{place}"),
    }
}

/// The recording's mock embeddings also matched built-in folders and the profile, which share no word with the query.
fn drop_unrelated_hits(result: &mut Value) {
    for list in ["memories", "resources", "entries"] {
        if let Some(hits) = result.get_mut(list).and_then(Value::as_array_mut) {
            hits.retain(|hit| hit["uri"].as_str().unwrap().ends_with("editor.md"));
        }
    }
    if result.get("total").is_some() {
        result["total"] = result["memories"].as_array().unwrap().len().into();
    }
}

#[test]
fn the_fake_server_answers_as_the_real_one_did() {
    let mut service = Service::new(&Scenario::default(), 1).unwrap();
    let mut keys = BTreeMap::from([("<KEY:admin>", ADMIN_KEY.to_owned()), ("root-test-key", ADMIN_KEY.to_owned())]);
    let rows = include_str!("../../recordings/openviking/server-api.jsonl").lines().map(parsed);
    for row in rows.filter(|row| !NEED_ROOT.iter().any(|label| row["label"] == *label)) {
        let label = row["label"].as_str().unwrap();
        let response = service.answer(&request(&row, &keys));
        let recorded = (row["status"].as_u64().unwrap(), row["content_type"].as_str().unwrap());
        assert_eq!((u64::from(response.status), response.content_type), recorded, "{label}: {}", response.body);
        let fake = parsed(&response.body);
        let mut real = row["response"].as_str().map_or(row["response"].clone(), parsed);
        if let Some(key) = fake["result"]["user_key"].as_str() {
            keys.insert("<KEY:alice>", key.to_owned());
        }
        if let Some(tools) = real["summary_of_tools"].as_array() {
            let listed = fake["result"]["tools"].as_array().unwrap().iter();
            let listed: Vec<_> = listed.map(|tool| (&tool["name"], &tool["inputSchema"]["required"])).collect();
            assert_eq!(listed, tools.iter().map(|tool| (&tool["name"], &tool["required"])).collect::<Vec<_>>());
            continue;
        }
        if let Some(result) = real.get_mut("result") {
            drop_unrelated_hits(result);
        }
        let fields = |body: &Value| body.as_object().map(|fields| fields.keys().cloned().collect::<Vec<_>>());
        assert_eq!(fields(&fake), fields(&real), "{label}");
        assert_within(&fake, &real, label);
    }
}
