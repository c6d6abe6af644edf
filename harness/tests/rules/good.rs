//! The good plugin raises no alarm, on any host and in any of its correct designs.

use respire_conform::host;

use super::needs_hosts;
use super::play::{play, play_with_bun};
use crate::support::good_plugin::{Package, hosts};
use crate::support::variants::{GoodDesign, good_designs, portable_plugin};
use crate::support::{conform, report};
use crate::{Tests, test};

/// The hosts of the good plugin for OpenViking, each with rules that must be seen to pass there.
const OPENVIKING_HOSTS: [(&str, &[&str]); 3] = [
    ("zcode", &["recall.degrades", "session.profile", "capture.complete", "tool.redirect"]),
    ("astrbot", &["recall.degrades", "capture.complete", "capture.isolation"]),
    ("open-webui", &["tools.serve"]),
];

/// The good plugin is made for Unix. Only its design `portable` works on Windows.
const UNIX_ONLY: [&str; 2] = ["--skip", "platform.windows-*"];

/// No design has approved messages, or does anything special for another platform.
const WITHOUT_WORDING_AND_PLATFORMS: [&str; 4] = ["--skip", "messages/*", "--skip", "platform/*"];

pub fn add_tests(tests: &mut Tests) {
    tests.long.push(test("design::kimi::portable", passes_on_other_platforms));
    tests.short.push(test("every_command_hook_host_has_a_good_plugin", every_command_hook_host_has_a_good_plugin));
    for host in hosts() {
        let is_slow = host != "general";
        let suite = test(format!("suite::good::{host}"), move || passes_strictly(&host, false));
        tests.long.push(suite.with_ignored_flag(is_slow));
    }
    for host in ["pi", "dsh", "openclaw", "hermes", "magpie", "astrbot"] {
        tests.long.push(needs_hosts(test(format!("suite::good::{host}"), move || passes_strictly(host, false))));
    }
    tests.long.push(needs_hosts(test("suite::good::magpie-in-bun", || passes_strictly("magpie", true))));
    for (host, rules) in OPENVIKING_HOSTS {
        let suite = test(format!("suite::openviking::{host}"), move || passes_with_openviking(host, rules));
        tests.long.push(suite.with_ignored_flag(true));
    }
    for design in good_designs() {
        let name = format!("design::{}::{}", design.host, design.designs[0]);
        let copy = design.clone();
        let suite = test(format!("suite::{name}"), move || {
            play(&copy.package(), &copy.host, &WITHOUT_WORDING_AND_PLATFORMS).assert_passes(&[])
        });
        tests.long.push(suite.with_ignored_flag(true));
        tests.long.push(test(name, move || passes_its_own_scenarios(&design)).with_ignored_flag(true));
    }
    let state = test("design::kimi::state-among-dependencies", state_among_dependencies_stays_in_its_scenario);
    tests.long.push(state.with_ignored_flag(true));
}

fn every_command_hook_host_has_a_good_plugin() {
    let packaged = hosts();
    for host in host::ALL.iter().filter(|host| host.hooks().is_some()) {
        let id = host.info().id;
        assert!(packaged.contains(&id.to_owned()), "tests/fixtures/good_plugin/hosts has no folder for {id}");
    }
}

fn passes_strictly(host: &str, bun: bool) {
    play_with_bun(
        &Package::for_host(host),
        host,
        &[&["--strict", "--skip", "messages/*"], &UNIX_ONLY[..]].concat(),
        bun,
    )
    .assert_passes(&[]);
}

fn passes_with_openviking(host: &str, rules: &[&str]) {
    let package = Package::for_openviking(host);
    // These plugins capture each prompt as it is, credentials included. The host and the engine must be detected.
    let report =
        report(conform(&["--seed", "1", "--strict", "--skip", "privacy.*"]).args(UNIX_ONLY).arg(package.path()));
    assert_eq!(report.run.host, host);
    report.assert_passes(rules);
}

fn passes_its_own_scenarios(design: &GoodDesign) {
    let only: Vec<&str> = design.only.iter().flat_map(|pattern| ["--only", pattern]).collect();
    play(&design.package(), &design.host, &only).assert_passes(&[]);
}

fn state_among_dependencies_stays_in_its_scenario() {
    let package = Package::for_host("kimi");
    package.add("node_modules/left-pad/index.js", "");
    package.replace(
        "scripts/basics.py",
        r#"os.path.expanduser("~/.rsrs/plugin-data/sound")"#,
        r#"os.path.join(ROOT, "node_modules/.cache")"#,
    );
    play(&package, "kimi", &["--only", "stop/*", "--only", "log/*"]).assert_passes(&["log.bounded"]);
}

fn passes_on_other_platforms() {
    let on_windows = ["command", "python", "encoding", "line-endings", "files", "calls", "engine"];
    let rules = on_windows.map(|name| format!("platform.windows-{name}"));
    play(&portable_plugin(), "kimi", &["--only", "platform/*"]).assert_passes(&rules.each_ref().map(String::as_str));
}
