//! The packaged adapter passes `--strict` on every host.

use respire_adapter::{Program, package};
use respire_conform::host;

use crate::support::{conform, report, results, verdicts};

/// Their whole suites fit into a plain `cargo test`. `.ci/run` plays the others.
const QUICK_HOSTS: [&str; 3] = ["kimi", "minimax", "general"];

#[test]
fn the_reference_plugin_passes_strictly_on_kimi_minimax_and_as_a_portable_package() {
    passes_strictly(QUICK_HOSTS.into_iter());
}

#[test]
#[ignore = "plays whole suites"]
fn the_reference_plugin_passes_strictly_on_the_other_command_hook_hosts() {
    let hook_hosts = host::ALL.iter().filter(|host| host.hooks().is_some()).map(|host| host.info().id);
    passes_strictly(hook_hosts.filter(|id| !QUICK_HOSTS.contains(id)));
}

fn passes_strictly(hosts: impl Iterator<Item = &'static str>) {
    // Most of each run is waiting for a stalled engine, so the hosts run side by side.
    std::thread::scope(|scope| {
        for id in hosts {
            scope.spawn(move || {
                let (code, report) = report(conform(&["--host", id, "--reference", "--strict", "--jobs", "1"]));
                let amiss =
                    |result: &&serde_json::Value| result["verdict"] != "pass" && result["verdict"] != "not-applicable";
                let amiss: Vec<String> = results(&report)
                    .iter()
                    .filter(amiss)
                    .map(|result| format!("{} {} {}", result["rule"], result["scenario"], result["message"]))
                    .collect();
                assert_eq!((code, amiss), (0, Vec::new()), "on {id}");
                let promised: &[&str] = if id == "general" {
                    &["mcp.serves", "mcp.inject"]
                } else {
                    &["recall.reaches-model", "recall.fallback", "store.force", "stop.active"]
                };
                promised.iter().for_each(|rule| assert!(verdicts(&report, rule).contains(&"pass"), "{rule} on {id}"));
            });
        }
    });
}

#[test]
fn a_package_names_its_host_where_only_one_fits() {
    for (id, detected) in [
        ("kimi", true),
        ("minimax", true),
        ("zcode", true),
        ("qoder", true),
        ("workbuddy", true),
        ("general", true),
        ("codex", false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        package(id, folder.path(), &Program::Command(vec!["true".into()])).unwrap();
        let mut command = conform(&["--only", "package.loads"]);
        command.arg(folder.path());
        if detected {
            assert_eq!(report(command).1["host"], id);
        } else {
            command
                .assert()
                .code(2)
                .stderr(predicates::str::contains("fits several hosts; name one with --host: dim, codex"));
        }
    }
}
