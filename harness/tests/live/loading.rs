//! With `--live`, the real host decides the `package.*` rules.

use respire_conform::model::{PACKAGE_SCENARIO, Verdict};

use super::{live_hosts, play};
use crate::support::good_plugin::Package;

const SCENARIOS: [&str; 2] = [PACKAGE_SCENARIO, "recall/keywords"];

#[test]
#[ignore = "needs real hosts"]
fn the_good_plugin_loads_with_its_hooks_and_its_skill() {
    for host in live_hosts() {
        let live = play(Package::for_host(&host).path(), &host, &SCENARIOS, true);
        live.assert_passes(&["package.loads", "package.hooks", "package.skill", "recall.reaches-model"]);
    }
}

#[test]
#[ignore = "needs real hosts"]
fn a_hook_that_only_the_emulated_loader_drops_is_no_failure() {
    let package = Package::for_host("kimi");
    let past_the_emulations_limit = format!("\"event\": \"UserPromptSubmit\", \"matcher\": \"{}.\"", "x|".repeat(300));
    package.replace("kimi.plugin.json", "\"event\": \"UserPromptSubmit\"", &past_the_emulations_limit);
    assert_eq!(play(package.path(), "kimi", &SCENARIOS, false).finding("package.hooks").verdict, Verdict::Fail);
    play(package.path(), "kimi", &SCENARIOS, true).assert_passes(&["package.hooks", "recall.reaches-model"]);
}

#[test]
#[ignore = "needs real hosts"]
fn a_refused_plugin_is_given_to_the_host_and_fails_by_what_the_host_did() {
    let package = Package::for_host("kimi");
    package.replace("kimi.plugin.json", "\"version\"", ", \"version\"");
    let live = play(package.path(), "kimi", &SCENARIOS, true);
    let finding = live.finding("package.loads");
    assert_eq!(finding.verdict, Verdict::Fail);
    assert!(finding.message.contains("ran none of the hooks"), "{}", finding.message);
}
