//! The adapter's package in the real OpenClaw. `.ci/parts/in-process.sh` gives this a network with only loopback.

use std::process::{Command, Stdio};

use respire_adapter::{Program, package};
use respire_conform::os::{write_file, write_script};
use respire_conform::play::real::MockModel;
use serde_json::json;

use crate::support::PROGRAM;

const QUIET: [&str; 5] = [
    "OPENCLAW_NO_AUTO_UPDATE",
    "OPENCLAW_DISABLE_BONJOUR",
    "OPENCLAW_NO_RESPAWN",
    "OPENCLAW_SKIP_CHANNELS",
    "DO_NOT_TRACK",
];

#[test]
#[ignore = "needs the real `openclaw` on PATH"]
fn the_adapter_loads_and_recalls() {
    let scratch = tempfile::tempdir().unwrap();
    let model = MockModel::start().unwrap();
    let [home, plugin, engine, project] = ["home", "plugin", "rsrs", "project"].map(|name| scratch.path().join(name));
    let adapter = vec![PROGRAM.into(), "__adapter".into()];
    package("openclaw", &plugin, &Program::Command(adapter)).unwrap();
    let hit: serde_json::Value =
        serde_json::from_str(include_str!("../../../fake-rsrs/tests/envelopes/recall-hit.json")).unwrap();
    write_script(&engine, &format!("cat <<'END'\n{}\nEND", hit["envelope"])).unwrap();
    let models = [json!({"id": "mock", "name": "mock", "contextWindow": 128_000, "maxTokens": 4096})];
    let mock = json!({"baseUrl": model.url(), "apiKey": "dummy", "api": "openai-completions", "models": models});
    let entry = json!({"enabled": true, "hooks": {"allowConversationAccess": true}, "config": {"rsrs": engine}});
    let agent = json!({"model": {"primary": "mock/mock"}, "workspace": project, "skipBootstrap": true, "heartbeat": {"every": "0m"}});
    let config = json!({
        "update": {"checkOnStart": false}, "telemetry": {"enabled": false}, "discovery": {"mdns": {"mode": "off"}},
        "models": {"catalogRefresh": {"enabled": false}, "mode": "replace", "providers": {"mock": mock}},
        "agents": {"defaults": agent},
        "plugins": {"allow": ["respire"], "slots": {"memory": "none"}, "load": {"paths": [plugin]}, "entries": {"respire": entry}},
    });
    write_file(&home.join(".openclaw/openclaw.json"), &config.to_string()).unwrap();

    let output = Command::new(which::which("openclaw").expect("run `.ci/install-hosts openclaw`"))
        .args(["agent", "--local", "--agent", "main", "--session-id", "s1", "-m", "lighthouse"])
        .env_clear()
        .envs(QUIET.map(|name| (name, "1")))
        .envs([("AWS_EC2_METADATA_DISABLED", "true"), ("OPENCLAW_EXEC_SHELL_SNAPSHOT", "0")])
        .envs([("HOME", home.as_path()), ("TMPDIR", scratch.path())])
        .env("PATH", std::env::var_os("PATH").unwrap())
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let pieces: Vec<_> = model.take_requests().into_iter().flat_map(|request| request.pieces).collect();
    let has = |role: &str, text: &str| pieces.iter().any(|piece| piece.role == role && piece.text.contains(text));
    assert!(has("system", "rsrs remember") && has("user", "3f9a1c42"), "{output:?}");
}
