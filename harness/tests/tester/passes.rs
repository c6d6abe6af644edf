//! The sound plugin raises no alarm.

use crate::run::{QUICK_HOSTS, check_all, conform, forbid, other_hosts};
use crate::sound::{Package, hosts};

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
#[ignore = "plays whole suites, one of them in the real `pi`"]
fn the_sound_plugin_passes_strictly_on_pi_dsh_and_openclaw() {
    passes_strictly(&["pi", "dsh", "openclaw"].map(str::to_owned));
}

fn passes_strictly(hosts: &[String]) {
    check_all(hosts, 2, |host| {
        let report = conform(&Package::for_host(host), host, &["--strict"])?;
        forbid(host, report.results.iter().filter(|finding| !["pass", "not-applicable"].contains(&&*finding.verdict)))?;
        if report.conclusion == "conformant" { Ok(()) } else { Err(format!("{host}: {}", report.conclusion)) }
    });
}

#[test]
fn every_command_hook_host_has_a_sound_package() {
    let packaged = hosts();
    for host in respire_conform::host::ALL.iter().filter(|host| host.hooks().is_some()) {
        assert!(packaged.iter().any(|id| id == host.facts().id), "tests/sound/hosts lacks {}", host.facts().id);
    }
}
