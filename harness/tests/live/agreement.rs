//! The sound plugin and its faulty variants get the same verdicts live as emulated, wherever both can judge.

use crate::run::{Findings, conform, live_hosts};
use crate::sound::{self, Package, Variant, variants};

/// How many findings both ways judged, those on which they differ, and the live ones.
fn compare(package: &Package, host: &str, scenarios: &[&str]) -> (usize, Vec<String>, Findings) {
    let [emulated, live] = [false, true].map(|live| conform(package.path(), host, scenarios, live));
    let (mut judged, mut differences) = (0, Vec::new());
    let runs_away = emulated.iter().any(|((_, rule), (verdict, _))| rule == "hook.bounded" && verdict == "fail");
    for (key, (verdict, message)) in &emulated {
        match live.get(key) {
            // A hook that prints without end takes the real host down, which then judges nothing.
            Some((live, why)) if runs_away && live == "error" && why.contains("the real host ended") => {}
            Some((live, _)) if live == "not-applicable" || verdict == "not-applicable" => {}
            Some((live, _)) if live == verdict => judged += 1,
            // The emulation is in doubt about its host, or stopped a hook that ran away.
            Some((live, _)) if verdict == "undetermined" && live != "error" => {}
            other => differences.push(format!("{host} {key:?}: emulated {verdict} ({message}), live {other:?}")),
        }
    }
    (judged, differences, live)
}

/// Whether the variant got, in the real host too, the verdict that it is there to show.
fn shows(variant: &Variant, live: &Findings) -> bool {
    let key = (variant.caught.scenario.clone(), variant.caught.rule.to_string());
    live.get(&key).is_some_and(|(verdict, _)| *verdict == variant.caught.verdict)
}

#[test]
#[ignore = "needs real hosts"]
fn the_sound_plugin_gets_the_same_verdicts() {
    for host in live_hosts() {
        assert!(sound::hosts().contains(&host));
        let (judged, differences, _) = compare(&Package::for_host(&host), &host, &[]);
        println!("{host}: {judged} equal findings");
        assert!(judged > 0 && differences.is_empty(), "{}", differences.join("\n"));
    }
}

#[test]
#[ignore = "needs real hosts"]
fn its_variants_get_the_same_verdicts() {
    let mut differences = Vec::new();
    for host in live_hosts() {
        let (mut compared, mut findings, mut shown) = (0, 0, 0);
        let fits = |variant: &&Variant| variant.caught.host == host || variant.is_portable();
        for variant in variants().iter().filter(fits).filter(|variant| variant.caught.scenario != "package/files") {
            let (judged, own, live) = compare(&variant.package_for(&host), &host, &[&variant.caught.scenario]);
            (compared, findings) = (compared + usize::from(judged > 0), findings + judged);
            shown += usize::from(shows(variant, &live));
            println!("{host}, {}: {judged} equal findings, different: {own:?}", variant.fault);
            differences.extend(own.into_iter().map(|difference| format!("{}: {difference}", variant.fault)));
        }
        println!("{host}: {compared} variants, {findings} equal findings, {shown} show their verdict live");
        assert!(shown > 0, "{host}");
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
