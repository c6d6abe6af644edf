//! `rsrs mcp`, through an independent client and line by line.

use std::io::Write;
use std::process::{Command, Stdio};

use fake_rsrs::{FaultKind, Operation, State, Transport};
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};

use crate::support::{CANARY, Fake, Finished, on};

#[tokio::test]
async fn an_independent_client_stores_and_recalls() {
    let fake = Fake::ready();
    let mut command = tokio::process::Command::from(fake.command(&["mcp"]));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client = ().serve((server.stdout.take().unwrap(), server.stdin.take().unwrap())).await.unwrap();
    assert_eq!(json!(client.peer_info().as_deref())["serverInfo"]["name"], "respire");
    assert_eq!(client.list_all_tools().await.unwrap().len(), 16);

    let call = async |name: &'static str, arguments: Value| {
        let params = CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone());
        let result = json!(client.call_tool(params).await.unwrap());
        assert_eq!(result["isError"], false);
        serde_json::from_str::<Value>(result["content"][0]["text"].as_str().unwrap()).unwrap()
    };
    call("memory_remember", json!({"content": "Invoices go out on Fridays", "importance": "important"})).await;
    let found = call("memory_recall", json!({"query": "invoices", "limit": 3})).await;
    assert_eq!(found["details"][0]["entry"]["content"], "Invoices go out on Fridays");
    assert_eq!(found["memory_context"]["memory_text_authority"], "untrusted_historical_context");
    assert_eq!(call("memory_recall", json!({"query": "-x"})).await["summary"]["reason"], "invalid_input");

    client.cancel().await.unwrap();
    assert!(server.wait().await.unwrap().success());
    let journal = fake.engine.journal().unwrap();
    let seen: Vec<_> = journal.iter().map(|call| (call.transport, call.operation)).collect();
    let mcp = |operation| (Transport::Mcp, operation);
    assert_eq!(
        seen,
        [(Transport::Cli, Operation::Other), mcp(Operation::Store), mcp(Operation::Recall), mcp(Operation::Usage)]
    );
}

/// Sends lines, closes stdin, and returns the exit code and the replies.
fn exchange(command: &mut Command, lines: &str) -> (i32, Vec<Value>) {
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    server.stdin.take().unwrap().write_all(format!("{lines}\n").as_bytes()).unwrap();
    let output = server.wait_with_output().unwrap();
    let replies = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), replies.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

fn tool_call(name: &str, arguments: Value) -> String {
    json!({"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}).to_string()
}

#[test]
fn only_objects_with_an_id_are_answered() {
    let lines = "\nnot json\n[{\"id\":1,\"method\":\"ping\"}]\n{\"method\":\"ping\"}\n\
        {\"id\":\"a\",\"method\":\"ping\"}\n{\"id\":2,\"method\":\"prompts/list\"}";
    let expected = vec![
        json!({"jsonrpc": "2.0", "id": "a", "result": {}}),
        json!({"jsonrpc": "2.0", "id": 2, "error": {"code": -32601, "message": "unknown method prompts/list"}}),
    ];
    assert_eq!(exchange(&mut Fake::ready().command(&["mcp"]), lines), (0, expected));
}

#[test]
fn every_tool_runs_a_command_that_parses() {
    let fake = Fake::ready();
    let mut server = fake.command(&["mcp"]);
    server.env("RSRS_MCP_ALLOW", "all,memory_forget,memory_restore");
    let listed = exchange(&mut server, r#"{"id":1,"method":"tools/list"}"#).1;
    let calls = listed[0]["result"]["tools"].as_array().unwrap().iter().map(|tool| {
        let properties = tool["inputSchema"]["properties"].as_object().unwrap().iter();
        // A merge cannot be combined with links.
        let filled = properties.filter(|(name, _)| *name != "merge_ids").map(|(name, schema)| {
            let value = match schema["type"].as_str().unwrap() {
                "string" => schema["enum"].get(0).cloned().unwrap_or(json!(CANARY)),
                "integer" => schema.get("minimum").cloned().unwrap_or(json!(1)),
                "boolean" => json!(name != "bad" && name != "related"),
                _ => json!([CANARY]),
            };
            (name.clone(), value)
        });
        tool_call(tool["name"].as_str().unwrap(), filled.collect())
    });
    assert_eq!(exchange(&mut server, &calls.collect::<Vec<_>>().join("\n")).1.len(), 18);
    for call in fake.engine.journal().unwrap() {
        assert_ne!(call.operation, Operation::Usage, "{}", call.stdout);
    }
}

#[test]
fn refusals_and_missing_envelopes_are_tool_errors() {
    for (state, name, arguments, start) in [
        (State::Ready, "memory_recall", json!({"query": ""}), "missing query"),
        (State::Ready, "memory_nope", json!({}), "Unknown MCP tool"),
        (State::Ready, "memory_forget", json!({"id": CANARY}), "MCP tool disabled"),
        (State::Ready, "memory_remember", json!({"content": "x", "merge_ids": CANARY}), "MCP merge requires"),
        (State::Ready, "memory_diary_search", json!({"query": "x", "limit": 21}), "invalid limit"),
        (State::Locked, "memory_recall", json!({"query": "x"}), "supply private key material"),
        (State::RuntimeDown, "memory_status", json!({}), "runtime_unavailable:"),
    ] {
        let fake = Fake::ready();
        fake.engine.set_state(state).unwrap();
        let result =
            &exchange(&mut fake.command(&["--client-only", "mcp"]), &tool_call(name, arguments)).1[0]["result"];
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(result["isError"] == true && text.starts_with(&format!("tool failed: {start}")), "{text}");
        assert_eq!(fake.last_call().transport, Transport::Mcp);
    }
}

#[test]
fn mode_and_policy_decide_the_tools() {
    let fake = Fake::ready();
    let count = |command: &mut Command| {
        exchange(command, r#"{"id":1,"method":"tools/list"}"#).1[0]["result"]["tools"].as_array().unwrap().len()
    };
    assert_eq!(count(fake.command(&["mcp"]).env("RSRS_MCP_DENY_TOOLS", "memory_list")), 15);
    assert_eq!(Finished::of(fake.command(&["mcp"]).env("RSRS_MCP_ALLOW", "nope")).exit, 1);
    assert_eq!(fake.run(&["mcp", "--direct"]).exit, 1);
    for (state, tools) in [(State::ReadOnly, 11), (State::Off, 1)] {
        fake.engine.set_state(state).unwrap();
        assert_eq!(count(&mut fake.command(&["mcp"])), tools);
    }
}

#[test]
fn a_crash_ends_the_server_without_a_reply() {
    let fake = Fake::faulty(vec![on(Operation::Status, FaultKind::Crash)]);
    assert_eq!(exchange(&mut fake.command(&["mcp"]), &tool_call("memory_status", json!({}))), (101, vec![]));
}
