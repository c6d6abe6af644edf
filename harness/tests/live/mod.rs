//! Tests that need real hosts on PATH. A plain `cargo test` ignores them.
//!
//! `LIVE_HOSTS` names the hosts to run, separated by spaces. The default is every host that can be run live.

mod adapter;
mod agreement;
mod loading;
mod probe;

use std::path::Path;

use respire_conform::host;
use respire_conform::play::real::live_host;

use crate::support::{Report, conform, report};

fn live_hosts() -> Vec<String> {
    if let Ok(named) = std::env::var("LIVE_HOSTS") {
        return named.split_whitespace().map(str::to_owned).collect();
    }
    host::ALL.iter().filter(|host| live_host(**host).is_some()).map(|host| host.info().id.to_owned()).collect()
}

/// Plays the scenarios in the real host or in the emulation. An empty list means all scenarios.
fn play(plugin: &Path, host: &str, scenarios: &[&str], live: bool) -> Report {
    let mut command = conform(&["--host", host, "--seed", "1"]);
    command.arg(plugin);
    for scenario in scenarios {
        command.args(["--only", scenario]);
    }
    if live {
        command.arg("--live");
    }
    let report = report(&mut command);
    assert_eq!(report.run.live.is_some(), live);
    report
}
