//! The Magpie package, whose engine is the HTTP Runtime.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::json;

use crate::installed::{Installed, feed};

/// Starts a Runtime that answers every request as a health check. Returns its URL and each request's first line.
fn runtime() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let _ = sender.send(head[0].clone());
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 20\r\n\r\n{\"server\":\"respire\"}");
        }
    });
    (url, requests)
}

#[test]
fn a_store_is_handed_to_the_model_and_never_sent_to_the_runtime() {
    let (url, requests) = runtime();
    let plugin = Installed::new("magpie");
    let payload = json!({"prompt": "remember: releases are cut on Tuesdays", "options": {"runtimeUrl": url}});
    let output = feed(&mut plugin.shell("exec sh ./respire.sh hook prompt"), &payload.to_string());
    let context = String::from_utf8(output.stdout).unwrap();
    assert!(context.contains("nothing is saved yet") && context.contains("rsrs remember"), "{context}");
    assert_eq!(requests.try_iter().collect::<Vec<_>>(), ["GET /api/health HTTP/1.1"]);
}

#[test]
fn a_subagents_request_is_left_alone() {
    const SCRIPT: &str = r#"
        const { onRequest } = await import("./respire.hooks.mjs");
        const [kind, runtimeUrl] = process.argv.slice(1);
        const query = "remember: releases are cut on Tuesdays";
        const options = { runtimeUrl, gatewayTimeoutMs: 10000 };
        const context = { protocol: "chat", origin: "local", kind, session: "a", query, options };
        console.log(JSON.stringify(await onRequest({ messages: [{ role: "user", content: query }] }, context)));"#;
    let (url, requests) = runtime();
    let plugin = Installed::new("magpie");
    let request = |kind: &str| {
        let mut node = Command::new("node");
        node.args(["--input-type=module", "-e", SCRIPT, kind, &url]).current_dir(&plugin.root);
        node.env_clear().env("HOME", &plugin.home).env("PATH", std::env::var_os("PATH").unwrap());
        String::from_utf8(node.output().expect("this test needs `node`").stdout).unwrap()
    };
    assert_eq!(request("subagent"), "undefined\n");
    assert_eq!(requests.try_iter().count(), 0);
    assert!(request("").contains("nothing is saved yet"));
    assert!(!plugin.log("magpie").contains("unknown_keys"));
}
