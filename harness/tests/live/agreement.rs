//! The sound plugin and its faulty variants get the same verdicts live as emulated, wherever both can judge.

use crate::run::{conform, live_hosts};
use crate::sound::{self, Package, variants};

/// How many findings both ways judged, and those on which they differ.
fn compare(package: &Package, host: &str, scenarios: &[&str]) -> (usize, Vec<String>) {
    let [emulated, live] = [false, true].map(|live| conform(package.path(), host, scenarios, live));
    let (mut judged, mut differences) = (0, Vec::new());
    for (key, (verdict, message)) in &emulated {
        match live.get(key) {
            Some((live, _)) if live == "not-applicable" || verdict == "not-applicable" => {}
            // The emulation is in doubt about its host, or stopped a hook that ran away.
            Some((live, _)) if verdict == "undetermined" && live != "error" => {}
            Some((live, _)) if live == verdict => judged += 1,
            other => differences.push(format!("{host} {key:?}: emulated {verdict} ({message}), live {other:?}")),
        }
    }
    (judged, differences)
}

#[test]
#[ignore = "needs real hosts"]
fn the_sound_plugin_gets_the_same_verdicts() {
    for host in live_hosts() {
        assert!(sound::hosts().contains(&host));
        let (judged, differences) = compare(&Package::for_host(&host), &host, &[]);
        println!("{host}: {judged} equal findings");
        assert!(judged > 0 && differences.is_empty(), "{}", differences.join("\n"));
    }
}

#[test]
#[ignore = "needs real hosts"]
fn its_variants_get_the_same_verdicts() {
    let mut differences = Vec::new();
    for host in live_hosts() {
        let (mut compared, mut findings) = (0, 0);
        let is_played = |scenario: &str| scenario != "package/files";
        for variant in variants().iter().filter(|one| one.caught.host == host && is_played(&one.caught.scenario)) {
            let (judged, own) = compare(&variant.package(), &host, &[&variant.caught.scenario]);
            (compared, findings) = (compared + usize::from(judged > 0), findings + judged);
            differences.extend(own.into_iter().map(|difference| format!("{}: {difference}", variant.fault)));
        }
        println!("{host}: {compared} variants, {findings} equal findings");
        assert!(compared > 0, "{host}");
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
