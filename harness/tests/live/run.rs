//! Runs `respire-conform` and reads its JSON report.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use respire_conform::host;
use serde_json::Value;

/// Verdict and message, by scenario and rule.
pub type Findings = BTreeMap<(String, String), (String, String)>;

pub fn live_hosts() -> Vec<String> {
    let all = || {
        host::ALL
            .iter()
            .filter(|host| respire_conform::play::real::live_host(**host).is_some())
            .map(|host| host.info().id.to_owned())
            .collect()
    };
    std::env::var("LIVE_HOSTS").map_or_else(|_| all(), |named| named.split_whitespace().map(str::to_owned).collect())
}

/// Without `scenarios`, all are played.
pub fn conform(plugin: &Path, host: &str, scenarios: &[&str], live: bool) -> Findings {
    let output = Command::new(env!("CARGO_BIN_EXE_respire-conform"))
        .arg(plugin)
        .args(["--host", host, "--seed", "1", "--format", "json"])
        .args(scenarios.iter().flat_map(|scenario| ["--only", scenario]))
        .args(live.then_some("--live"))
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{host}: {}", String::from_utf8_lossy(&output.stderr)));
    assert_eq!(report["live"]["version"].is_string(), live);
    let finding = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap().to_owned();
        ((text("scenario"), text("rule")), (text("verdict"), text("message")))
    };
    report["results"].as_array().unwrap().iter().map(finding).collect()
}
