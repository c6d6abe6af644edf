//! The adapter's package in the real Hermes. `.ci/parts/in-process.sh` gives this a network with only loopback.

use std::fs;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use fake_rsrs::{Engine, Memory, Setup};
use respire_adapter::{Program, package};
use respire_conform::play::real::MockModel;
use serde_json::json;

use crate::support::PROGRAM;

const TITLE: &str = "deploy pipeline builds with vite";

#[test]
#[ignore = "needs the real `hermes` on PATH"]
fn the_adapter_loads_and_recalls_in_the_real_hermes() {
    let scratch = tempfile::tempdir().unwrap();
    let model = MockModel::start().unwrap();
    let home = scratch.path();
    let hermes = scratch.path().join(".hermes");
    let memories = vec![Memory { title: TITLE.into(), ..Memory::default() }];
    let engine = Engine::create(&home.join("engine"), &Setup { memories, ..Setup::default() }).unwrap();
    engine.install(&home.join("bin/rsrs"), &[PROGRAM.into(), "__engine".into()], "path").unwrap();
    fs::create_dir_all(hermes.join("plugins")).unwrap();
    package("hermes", &hermes.join("plugins/respire"), &Program::Command(vec![PROGRAM.into(), "__adapter".into()]))
        .unwrap();
    let config = json!({
        "model": {"provider": "custom", "default": "mock", "base_url": model.url(), "api_key": "dummy", "context_length": 128_000},
        "memory": {"provider": "respire"},
        "model_catalog": {"enabled": false},
        "security": {"tirith_enabled": false, "allow_lazy_installs": false},
        "auxiliary": {"title_generation": {"enabled": false}},
    });
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let files = [
        ("config.yaml", config),
        // Fresh caches keep the host from fetching.
        (".update_check", json!({"ts": now, "behind": 0, "rev": null, "ver": "0.19.0"})),
        ("models_dev_cache.json", json!({"none": {"models": {}}})),
    ];
    for (name, content) in files {
        fs::write(hermes.join(name), content.to_string()).unwrap();
    }

    let output = Command::new(which::which("hermes").expect("`.ci/install-hosts hermes` installs it"))
        .args(["chat", "-Q", "-t", "memory,terminal", "-q", "deploy pipeline"])
        .env_clear()
        .envs([("HOME", home), ("TMPDIR", home), ("HERMES_HOME", &hermes)])
        .env("PATH", format!("{}/bin:/usr/bin:/bin", home.display()))
        .envs([("HERMES_DISABLE_LAZY_INSTALLS", "1"), ("HERMES_SKIP_NODE_BOOTSTRAP", "1")])
        .envs([("AWS_EC2_METADATA_DISABLED", "true"), ("LANG", "C.UTF-8")])
        .current_dir(home)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let requests = model.take_requests();
    let pieces = &requests.first().unwrap_or_else(|| panic!("the model was not asked: {output:?}")).pieces;
    let told = |role: &str, text: &str| pieces.iter().any(|piece| piece.role == role && piece.text.contains(text));
    assert!(told("system", "rsrs remember"), "{pieces:?}");
    assert!(told("user", "<memory-context>") && told("user", TITLE), "{pieces:?}");
}
