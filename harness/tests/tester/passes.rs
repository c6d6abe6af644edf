//! The sound plugin raises no alarm.

use respire_conform::model::Rule;

use crate::run::{QUICK_HOSTS, Report, check_all, conform, conform_in, forbid, other_hosts};
use crate::sound::{Edit, Package, hosts, sound_designs};

#[test]
fn the_sound_plugin_passes_strictly_on_kimi_and_as_a_portable_package() {
    passes_strictly(&QUICK_HOSTS.map(str::to_owned));
}

#[test]
#[ignore = "plays whole suites"]
fn the_sound_plugin_passes_strictly_on_the_other_command_hook_hosts() {
    passes_strictly(&other_hosts());
}

#[test]
#[ignore = "plays whole suites, and needs `pi` and `bun` on PATH"]
fn the_sound_plugin_passes_strictly_on_the_importing_hosts() {
    let cases =
        [("pi", false), ("dsh", false), ("openclaw", false), ("hermes", false), ("magpie", false), ("magpie", true)];
    check_all(&cases, 1, |(host, bun)| raises_no_alarm(host, *bun));
}

#[test]
fn other_sound_designs_pass_the_scenarios_that_are_about_them() {
    check_all(&sound_designs(), 2, |(row, package)| {
        let only: Vec<&str> = row.only.iter().flat_map(|pattern| ["--only", pattern]).collect();
        forbid_alarms(&row.host, &conform(package, &row.host, &only)?)
    });
}

#[test]
#[ignore = "plays whole suites"]
fn other_sound_designs_pass_whole_suites_on_command_hook_hosts() {
    check_all(&sound_designs(), 2, |(row, package)| forbid_alarms(&row.host, &conform(package, &row.host, &[])?));
}

#[test]
fn state_that_is_kept_among_dependencies_does_not_cross_scenarios() {
    let package = Package::for_host("kimi");
    package.edit(&Edit { file: "node_modules/left-pad/index.js".into(), find: None, put: String::new() });
    package.edit(&Edit {
        file: "scripts/basics.py".into(),
        find: Some(r#"os.path.expanduser("~/.rsrs/plugin-data/sound")"#.into()),
        put: r#"os.path.join(ROOT, "node_modules/.cache")"#.into(),
    });
    check_all(&[package], 1, |package| {
        let report = conform(package, "kimi", &["--only", "stop/*", "--only", "log/*"])?;
        assert!(report.results.iter().any(|finding| finding.rule == Rule::LogBounded && finding.verdict == "pass"));
        forbid_alarms("kimi", &report)
    });
}

fn passes_strictly(hosts: &[String]) {
    check_all(hosts, 2, |host| raises_no_alarm(host, false));
}

fn forbid_alarms(host: &str, report: &Report) -> Result<(), String> {
    forbid(host, report.results.iter().filter(|finding| !["pass", "not-applicable"].contains(&&*finding.verdict)))
}

fn raises_no_alarm(host: &str, bun: bool) -> Result<(), String> {
    let report = conform_in(&Package::for_host(host), host, &["--strict"], bun)?;
    forbid_alarms(host, &report)?;
    if report.conclusion == "conformant" { Ok(()) } else { Err(format!("{host}: {}", report.conclusion)) }
}

#[test]
fn every_command_hook_host_has_a_sound_package() {
    let packaged = hosts();
    for host in respire_conform::host::ALL.iter().filter(|host| host.hooks().is_some()) {
        assert!(packaged.iter().any(|id| id == host.info().id), "tests/sound/hosts lacks {}", host.info().id);
    }
}
