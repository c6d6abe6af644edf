//! Silence is never a pass.

use crate::run::{QUICK_HOSTS, check_all, conform, forbid, other_hosts};
use crate::sound::{Edit, Package};

/// The sound plugin's declarations, with `true` as the program of every hook and server.
fn idle_package(host: &str) -> Package {
    let files: &[&str] = match host {
        "kimi" => &["kimi.plugin.json"],
        "minimax" => &["hooks/hooks.json", "notes.mcp.json"],
        "general" => &["mcp.json"],
        _ => &["hooks/hooks.json"],
    };
    let package = Package::for_host(host);
    for file in files {
        package.edit(&Edit { file: (*file).into(), find: Some("python3".into()), put: "true".into() });
    }
    package
}

#[test]
fn a_plugin_that_does_nothing_passes_no_behavioural_rule() {
    earns_no_pass(&QUICK_HOSTS.map(str::to_owned));
}

#[test]
#[ignore = "plays whole suites"]
fn nor_does_it_on_the_other_command_hook_hosts() {
    earns_no_pass(&other_hosts());
}

fn earns_no_pass(hosts: &[String]) {
    check_all(hosts, 2, |host| {
        let report = conform(&idle_package(host), host, &[])?;
        let played =
            report.results.iter().filter(|finding| finding.scenario != respire_conform::model::PACKAGE_SCENARIO);
        forbid(host, played.filter(|finding| ["pass", "error"].contains(&&*finding.verdict)))?;
        if report.conclusion == "not-conformant" { Ok(()) } else { Err(format!("{host}: {}", report.conclusion)) }
    });
}
