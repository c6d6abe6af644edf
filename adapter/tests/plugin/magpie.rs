//! The Magpie package, whose engine is the HTTP Runtime.

use std::process::Command;

use fake_rsrs::{Engine, Generation, Memory, Operation, Runtime, Setup, State};
use serde_json::json;

use crate::installed::{Installed, feed};

/// The Magpie package with a fake engine that serves HTTP.
struct Served {
    plugin: Installed,
    engine: Engine,
    runtime: Runtime,
}

impl Served {
    fn new(generation: Generation) -> Self {
        let plugin = Installed::new("magpie");
        let memories = vec![Memory { title: "Deploys use the canary pool".into(), ..Memory::default() }];
        let setup = Setup { generation, memories, home: plugin.home.clone(), ..Setup::default() };
        let engine = Engine::create(&plugin.home.join("engine"), &setup).unwrap();
        Self { runtime: Runtime::start(&engine, 0).unwrap(), plugin, engine }
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.runtime.port())
    }

    fn prompt(&self, text: &str) -> String {
        let payload = json!({"prompt": text, "options": {"runtimeUrl": self.url()}});
        let output = feed(&mut self.plugin.shell("exec sh ./respire.sh hook prompt"), &payload.to_string());
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn recall_uses_v1_where_the_runtime_offers_it() {
    for (generation, first_word) in [(Generation::Second, "POST"), (Generation::First, "recall")] {
        let served = Served::new(generation);
        assert!(served.prompt("canary").contains("Deploys use the canary pool"));
        assert_eq!(served.engine.journal().unwrap()[0].argv[0], first_word);
    }
}

#[test]
fn a_store_is_handed_to_the_model_and_never_sent_to_the_runtime() {
    let served = Served::new(Generation::Second);
    for (state, is_handed_off) in [(State::Ready, true), (State::ReadOnly, false), (State::Off, false)] {
        served.engine.set_state(state).unwrap();
        let context = served.prompt("remember: releases are cut on Tuesdays");
        assert_eq!(context.contains("nothing is saved yet"), is_handed_off, "{context}");
        assert_eq!(context.contains("not saved, because"), !is_handed_off, "{context}");
    }
    assert!(served.engine.journal().unwrap().iter().all(|call| call.operation == Operation::Status));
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
    let served = Served::new(Generation::Second);
    let url = served.url();
    let plugin = &served.plugin;
    let request = |kind: &str| {
        let mut node = Command::new("node");
        node.args(["--input-type=module", "-e", SCRIPT, kind, &url]).current_dir(&plugin.root);
        node.env_clear().env("HOME", &plugin.home).env("PATH", std::env::var_os("PATH").unwrap());
        String::from_utf8(node.output().expect("this test needs `node`").stdout).unwrap()
    };
    assert_eq!(request("subagent"), "undefined\n");
    assert!(served.engine.journal().unwrap().is_empty());
    assert!(request("").contains("nothing is saved yet"));
    assert!(!plugin.log("magpie").contains("unknown_keys"));
}
