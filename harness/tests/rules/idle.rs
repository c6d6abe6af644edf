//! A plugin that does nothing passes no rule about behaviour.

use respire_conform::model::{Conclusion, PACKAGE_SCENARIO, PLATFORM_SCENARIO, Verdict};

use super::play::play;
use crate::support::good_plugin::{Package, hosts};
use crate::{Tests, test};

pub fn add_tests(tests: &mut Tests) {
    for host in hosts() {
        let is_slow = host != "general";
        tests.long.push(test(format!("suite::idle::{host}"), move || earns_no_pass(&host)).with_ignored_flag(is_slow));
    }
}

/// The good plugin's declarations, with `true` as the program of every hook and server.
fn idle_package(host: &str) -> Package {
    let files: &[&str] = match host {
        "kimi" => &["kimi.plugin.json"],
        "minimax" => &["hooks/hooks.json", "notes.mcp.json"],
        "antigravity" => &["hooks.json"],
        "general" => &["mcp.json"],
        _ => &["hooks/hooks.json"],
    };
    let package = Package::for_host(host);
    for file in files {
        package.replace(file, "python3", "true");
    }
    package
}

fn earns_no_pass(host: &str) {
    let run = play(&idle_package(host), host, &[]).run;
    for finding in
        run.results.iter().filter(|finding| ![PACKAGE_SCENARIO, PLATFORM_SCENARIO].contains(&&*finding.scenario))
    {
        assert!(!matches!(finding.verdict, Verdict::Pass | Verdict::Error), "{finding:?}");
    }
    assert_eq!(run.conclusion, Conclusion::NotConformant);
}
